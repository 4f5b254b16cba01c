//! What a signed-in message asks of the customer's relationships: an offer (R12) or an answer (R16).

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::message::Heard;
use super::offer::Offer;
use super::phrases::{Ask, Text};
use super::utterance::Utterance;
use crate::clock::Instant;
use crate::config::ActionKind;
use crate::error::{Code, Error, Result};
use crate::outbox::announcement::announce_if_owed;
use crate::outbox::entry::{Entry, entry_prefix};
use crate::outbox::payload::Payload;
use crate::outbox::reply::{Answer, Reply};
use crate::relationship::delegation::Delegation;
use crate::relationship::record::{Inbox, Relationship, State};
use crate::seal::{IdKind, Party, Place};
use crate::store::{PageRequest, Tx, UseCase};

/// Runs in the Customer object of the message's access token.
#[derive(Clone, Serialize, Deserialize)]
pub struct Respond {
    pub party: Party,
    pub sign_in: Place,
    pub conversation_id: String,
    pub request_id: String,
    pub heard: Heard,
    pub heard_at: Instant,
    /// Whether this is a retry. An earlier try may have been recorded and lost its reply.
    pub is_retry: bool,
}

pub enum Response {
    Say(Utterance),
    /// Make this reply, as for an agent with an inbox, and say its [`outcome`].
    Reply(Reply),
}

fn refusal(alert_id: Option<String>, error: Error) -> Utterance {
    let options = error.members.get("options").cloned();
    Utterance::Vxp(Payload::ReplyError { alert_id, error: error.code, options })
}

/// Words the result of `RecordReply` for the agent (R16). An internal error is passed on, so that the
/// errand is retried.
pub fn outcome(reply: &Reply, result: Result<Value>) -> Result<Utterance> {
    let Answer { alert_id, decision } = reply.answer.clone();
    match result {
        Ok(answered) => {
            let receipt = answered.get("receipt").cloned().unwrap_or_default();
            Ok(Utterance::Vxp(Payload::ReplyReceipt { alert_id, decision, receipt }))
        }
        Err(error) if error.status >= 500 => Err(error),
        Err(error) if error.code == Code::AlreadyAnswered => {
            Ok(Utterance::AlreadyAnswered { alert_id, recorded: error.members })
        }
        Err(error) => Ok(refusal(Some(alert_id), error)),
    }
}

impl UseCase for &Respond {
    type Output = Response;

    fn run(self, tx: &mut Tx) -> Result<Response> {
        let Some(sign_in) = Delegation::live(tx, &self.sign_in.key)? else {
            return Ok(Response::Say(Utterance::SignIn));
        };
        let mut own = tx.all::<Relationship>("")?;
        own.retain(|it| it.party == self.party && matches!(it.inbox, Inbox::Conversation(_)));
        match &self.heard {
            Heard::MalformedAnswer => {
                Ok(Response::Say(refusal(None, Code::InvalidRequest.because(""))))
            }
            Heard::Answer { alert_id: Some(alert_id), decision } => {
                self.answer_by_id(tx, &own, alert_id, decision)
            }
            Heard::Answer { alert_id: None, decision } => self.answer_unnamed(tx, &own, decision),
            Heard::Text(text) => self.interpret(tx, sign_in, own, &Text::new(text)),
        }
    }
}

impl Respond {
    fn answer_by_id(
        &self,
        tx: &Tx,
        own: &[Relationship],
        alert_id: &str,
        decision: &str,
    ) -> Result<Response> {
        let place = tx.company.secrets.sealer.locate(IdKind::Alert, alert_id);
        let entry = place.map(|place| tx.get::<Entry>(&place.key)).transpose()?.flatten();
        let entry = entry.filter(|entry| own.iter().any(|it| it.id == entry.claims.rel));
        match (entry, own.first()) {
            (Some(entry), _) if entry.alert_id() == Some(alert_id) => {
                Ok(self.answer(&entry, decision))
            }
            // R17's order: the state of the relationship comes before the unknown question.
            (_, Some(newest)) => Ok(self.reply(&newest.key, alert_id, decision)),
            (_, None) => Ok(no_question(own, Some(alert_id.into()))),
        }
    }

    fn answer_unnamed(&self, tx: &Tx, own: &[Relationship], decision: &str) -> Result<Response> {
        Ok(match open_questions(tx, own)?.as_slice() {
            [] => match latest_question(tx, own)? {
                Some(ended) => self.answer(&ended, decision),
                None => no_question(own, None),
            },
            [only] if self.has_seen(only) => self.answer(only, decision),
            several => ask_back(several),
        })
    }

    fn interpret(
        &self,
        tx: &mut Tx,
        sign_in: Delegation,
        own: Vec<Relationship>,
        text: &Text,
    ) -> Result<Response> {
        let config = &tx.company.config;
        let open = open_questions(tx, &own)?;
        let mut meant = open.iter().filter(|it| open.len() == 1 || text.has(&it.target.id));
        if let (Some(entry), None) = (meant.next(), meant.next())
            && self.has_seen(entry)
            && let Some(decision) = text.chosen_option(config, entry)
        {
            return Ok(self.answer(entry, decision));
        }
        // "No confirmo la alerta" is about the question, though it has a phrase that asks.
        let is_about_question = open.iter().any(|entry| text.mentions_option(config, entry));
        if let Some(ask) = text.ask(config).filter(|ask| ask.names_actions || !is_about_question) {
            // What is in force does not stand in the way of its own renewal.
            let own = if text.asks_to_renew() { Vec::new() } else { own };
            return self.offer(tx, sign_in, own, ask).map(Response::Say);
        }
        if !open.is_empty() {
            return Ok(ask_back(&open));
        }
        let ended = latest_question(tx, &own)?;
        Ok(match ended.as_ref().and_then(|it| Some((it, text.chosen_option(config, it)?))) {
            Some((ended, decision)) => self.answer(ended, decision),
            None if text.is_some_answer(config) => no_question(&own, None),
            None => Response::Say(Utterance::Help),
        })
    }

    /// Makes an offer of the actions that were asked for, are published, and are not allowed already
    /// (R12).
    fn offer(
        &self,
        tx: &mut Tx,
        sign_in: Delegation,
        mut own: Vec<Relationship>,
        ask: Ask,
    ) -> Result<Utterance> {
        own.retain(|it| it.state(tx.now) == State::Active);
        let mut missing = ask.actions.clone();
        let config = &tx.company.config;
        missing.retain(|action| !own.iter().any(|it| it.allows_now(config, action)));
        let covers = |it: &Relationship| {
            !ask.names_actions
                || (missing.is_empty() && ask.actions.iter().any(|id| it.allows_now(config, id)))
        };
        let Some(mut in_force) = own.into_iter().find(covers) else {
            return Offer::make(tx, self, sign_in, &missing).map(Utterance::Vxp);
        };
        announce_if_owed(tx, &mut in_force)?;
        Ok(Utterance::Vxp(Payload::Relationship {
            relationship_id: in_force.id,
            actions: in_force.actions,
            expires_at: in_force.expires_at.rfc3339(),
        }))
    }

    /// Whether the agent had read this question. An answer that names no question can only be to one
    /// that it had read.
    fn has_seen(&self, entry: &Entry) -> bool {
        entry.read_at.is_some_and(|at| at <= self.heard_at)
    }

    fn answer(&self, entry: &Entry, decision: &str) -> Response {
        let alert_id = entry.alert_id().unwrap_or_default();
        let counted = entry.question.as_ref().filter(|it| it.decision.as_deref() == Some(decision));
        match counted.filter(|_| self.is_retry) {
            Some(question) => Response::Say(Utterance::Vxp(Payload::ReplyReceipt {
                alert_id: alert_id.into(),
                decision: decision.into(),
                receipt: serde_json::json!(question.receipt),
            })),
            None => self.reply(entry.relationship_key(), alert_id, decision),
        }
    }

    fn reply(&self, relationship_key: &str, alert_id: &str, decision: &str) -> Response {
        Response::Reply(Reply {
            relationship_key: relationship_key.into(),
            party: self.party.clone(),
            answer: Answer { alert_id: alert_id.into(), decision: decision.into() },
        })
    }
}

/// The open questions of these relationships, newest first.
fn open_questions(tx: &Tx, own: &[Relationship]) -> Result<Vec<Entry>> {
    let in_force = own.iter().filter(|it| it.state(tx.now) == State::Active);
    let relationship_keys = in_force.map(|it| it.key.clone()).collect();
    let is_open = |entry: &Entry| entry.open_question().is_some_and(|it| tx.now < it.expires_at);
    let mut open = Vec::new();
    for key in Entry::unfinished(tx, &relationship_keys)?.iter().rev() {
        if let Some(mut entry) = tx.get::<Entry>(key)?.filter(is_open) {
            // The company's metadata plays no part here, and can be most of an entry's memory.
            entry.metadata = None;
            open.push(entry);
        }
    }
    Ok(open)
}

/// Finds the latest question among recent requests only, since it is used just to tell the agent why
/// its answer is late.
fn latest_question(tx: &Tx, own: &[Relationship]) -> Result<Option<Entry>> {
    let mut latest = None;
    for relationship in own {
        let recent = tx.page::<Entry>(&entry_prefix(&relationship.key), &PageRequest::default())?;
        let question = recent.records.into_iter().find(|entry| match entry.kind() {
            ActionKind::Question => true,
            ActionKind::Notice | ActionKind::Proposal => false,
        });
        latest = latest.into_iter().chain(question).max_by_key(|entry: &Entry| entry.created_at);
    }
    Ok(latest)
}

fn no_question(own: &[Relationship], alert_id: Option<String>) -> Response {
    let code = if own.is_empty() { Code::RelationshipNotFound } else { Code::AlertNotFound };
    Response::Say(refusal(alert_id, code.because("")))
}

fn ask_back(open: &[Entry]) -> Response {
    let question = |entry: &Entry| (entry.claims.action.clone(), entry.claims.content.clone());
    Response::Say(Utterance::AskBack(open.iter().map(question).collect()))
}
