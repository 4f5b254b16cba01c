//! Puts a person's delegations into words.

use std::cmp::Reverse;

use super::read::{Connection, Connections, MAX_MESSAGES, Message};
use super::view::{
    Agent, DELEGATION_FIELD, Line, Overview, RELATIONSHIP_FIELD, Section, Stop, Stopped,
};
use crate::clock::Instant;
use crate::consent::compose::{action_text, agent_name, capability_lines, host};
use crate::consent::words::{Words, plain_line};
use crate::lifecycle::stop::StoppedAgent;
use crate::oauth::terms::Terms;
use crate::operation::state::State as Proposal;
use crate::outbox::entry::Delivery;
use crate::outbox::question::QuestionState;
use crate::relationship::record::{Relationship, State};
use crate::relationship::revocation::{Revocation, Revoker};

const MAX_SUMMARY_CHARS: usize = 500;

/// Composes an overview with a card for each approval.
pub fn compose(words: Words, connections: &Connections) -> Overview {
    overview(words, connections, connections.list.iter().map(|it| vec![it]).collect())
}

/// Composes an overview with a card for each agent, whose buttons revoke all that the agent holds.
#[doc(hidden)]
pub fn compose_by_agent(words: Words, connections: &Connections) -> Overview {
    let mut cards: Vec<Card> = Vec::new();
    for connection in &connections.list {
        let is_same = |it: &&Connection| it.delegation.client_id == connection.delegation.client_id;
        match cards.iter_mut().find(|card| card.first().is_some_and(is_same)) {
            Some(card) => card.push(connection),
            None => cards.push(vec![connection]),
        }
    }
    overview(words, connections, cards)
}

/// The stop that was just taken, as an overview names its agent.
#[doc(hidden)]
pub fn stopped(field: &str, agent: &StoppedAgent) -> Stopped {
    let name = agent_name(agent.client_name.as_deref());
    Stopped { field: field.into(), name, host: host(&agent.client_id) }
}

/// The connections that are shown as one.
type Card<'a> = Vec<&'a Connection>;

/// How much a connection still allows. A card takes its status from the one that allows most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Active,
    WaitingWithContact,
    NoContact,
    Waiting,
    Ended,
}

fn overview(words: Words, connections: &Connections, cards: Vec<Card>) -> Overview {
    let writer = Writer { words, now: connections.at };
    let message = if connections.list.is_empty() { "overview.empty" } else { "overview.message" };
    Overview {
        locale: words.locale.to_owned(),
        title: words.text("overview.title"),
        message: words.text(message),
        agents: cards.iter().filter_map(|card| writer.agent(card)).collect(),
        unsent: words.text("overview.unsent"),
        relationship_revoked: words.text("stop_contact.done"),
        delegation_revoked: words.text("disconnect.done"),
    }
}

struct Writer<'a> {
    words: Words<'a>,
    now: Instant,
}

fn plain(text: String) -> Line {
    Line { text, ..Line::default() }
}

impl Writer<'_> {
    fn agent(&self, card: &Card) -> Option<Agent> {
        let lead = card.iter().min_by_key(|it| self.standing(it))?;
        let status = match self.standing(lead) {
            Standing::Active => "status.active",
            Standing::WaitingWithContact | Standing::Waiting => "status.waiting",
            Standing::NoContact => "status.no_contact",
            Standing::Ended if lead.delegation.revoked.is_some() => "status.disconnected",
            Standing::Ended => "status.expired",
        };
        let in_force = card.iter().filter_map(|it| self.in_force(it));
        let contact = in_force.flat_map(|it| [self.actions(it), self.limit(it)]);
        let mut terms: Vec<Section> = contact.collect();
        terms.extend(card.iter().flat_map(|it| self.awaited_contact(it)));
        terms.extend(card.iter().filter_map(|it| self.capabilities(it)));
        // Each relationship of one Poppy sign-in brings the same sign-in along.
        terms.dedup();
        let is_open = lead.delegation.is_open(self.now);
        let stops = [
            self.in_force(lead).map(|it| self.stop("stop_contact", RELATIONSHIP_FIELD, &it.id)),
            is_open.then(|| self.stop("disconnect", DELEGATION_FIELD, &lead.delegation.id)),
        ];
        Some(Agent {
            name: agent_name(lead.delegation.client_name.as_deref()),
            host: host(&lead.delegation.client_id),
            status: self.words.text(status),
            history: self.history(lead),
            terms,
            messages: self.messages(card),
            stops: stops.into_iter().flatten().collect(),
        })
    }

    fn in_force<'c>(&self, connection: &'c Connection) -> Option<&'c Relationship> {
        connection.relationship.as_ref().filter(|it| it.state(self.now) == State::Active)
    }

    fn standing(&self, connection: &Connection) -> Standing {
        let delegation = &connection.delegation;
        match delegation.redeemed {
            _ if !delegation.is_open(self.now) => Standing::Ended,
            None if delegation.granted.relationship.is_some() => Standing::WaitingWithContact,
            None => Standing::Waiting,
            Some(_) if self.in_force(connection).is_some() => Standing::Active,
            Some(_) => Standing::NoContact,
        }
    }

    fn on_date(&self, key: &str, at: Instant) -> String {
        self.words.text_with(key, &[("date", &self.words.intl.date(self.words.locale, at))])
    }

    fn until(&self, at: Instant) -> String {
        let time = self.words.intl.date_and_time(self.words.locale, at);
        self.words.text_with("overview.until", &[("time", &time)])
    }

    fn history(&self, Connection { delegation, relationship, .. }: &Connection) -> String {
        let Some(redeemed) = &delegation.redeemed else {
            return self.words.text("history.waiting");
        };
        let revoked = |what: &str, Revocation { by, at }: &Revocation| {
            let who = match by {
                Revoker::Person => "person",
                Revoker::Agent => "agent",
                Revoker::Company => "company",
            };
            self.on_date(&format!("history.{what}_by_{who}"), *at)
        };
        let ending = match (&delegation.revoked, relationship) {
            (Some(revocation), _) => Some(revoked("disconnected", revocation)),
            (_, Some(Relationship { revoked: Some(it), replaced_by: Some(_), .. })) => {
                Some(self.on_date("history.replaced", it.at))
            }
            (_, Some(Relationship { revoked: Some(it), .. })) => Some(revoked("stopped", it)),
            _ if self.now >= delegation.expires_at => {
                Some(self.on_date("history.expired", delegation.expires_at))
            }
            (_, Some(it)) if self.now >= it.expires_at => {
                Some(self.on_date("history.contact_expired", it.expires_at))
            }
            _ => None,
        };
        let start = self.on_date("history.connected", redeemed.at);
        std::iter::once(start).chain(ending).collect::<Vec<_>>().join(" ")
    }

    fn actions(&self, relationship: &Relationship) -> Section {
        let actions =
            relationship.actions.iter().filter(|id| relationship.allows_now(self.words.config, id));
        Section {
            label: self.words.text("relationship.actions"),
            lines: actions.map(|id| plain(action_text(&self.words, id))).collect(),
            note: self.until(relationship.expires_at),
        }
    }

    fn limit(&self, relationship: &Relationship) -> Section {
        let limit = self.words.count("messages", relationship.allowance.max_per_day.into());
        let remaining = self.words.count("remaining", relationship.remaining(self.now).into());
        Section {
            label: self.words.text("relationship.limit"),
            lines: vec![plain(limit)],
            note: remaining,
        }
    }

    /// The terms of a relationship that was approved, and starts once the agent has connected.
    fn awaited_contact(&self, connection: &Connection) -> Vec<Section> {
        let is_waiting = self.standing(connection) == Standing::WaitingWithContact;
        let terms = connection.delegation.granted.relationship.as_ref().filter(|_| is_waiting);
        let Some(Terms { actions, limits }) = terms else { return Vec::new() };
        let actions = Section {
            label: self.words.text("relationship.actions"),
            lines: actions.iter().map(|id| plain(action_text(&self.words, id))).collect(),
            note: self.once_connected(limits.duration_seconds),
        };
        let limit = Section {
            label: self.words.text("relationship.limit"),
            lines: vec![plain(self.words.count("messages", limits.max_per_day.into()))],
            note: String::new(),
        };
        vec![actions, limit]
    }

    fn once_connected(&self, seconds: u64) -> String {
        self.words
            .text_with("overview.once_connected", &[("duration", &self.words.duration(seconds))])
    }

    fn capabilities(&self, connection: &Connection) -> Option<Section> {
        let delegation = &connection.delegation;
        let (are_granted, note) = match &delegation.redeemed {
            Some(redeemed) => (
                !delegation.capabilities(self.now).is_empty(),
                self.until(redeemed.capabilities_until),
            ),
            None => (
                delegation.is_open(self.now),
                self.once_connected(self.words.config.capability_seconds),
            ),
        };
        let lines = capability_lines(&self.words, &delegation.granted, &connection.resources);
        let lines = lines.into_iter().map(|line| Line {
            text: line.text,
            detail: line.resource,
            note: line.spending_limit.unwrap_or_default(),
        });
        (are_granted && lines.len() > 0).then(|| Section {
            label: self.words.text("capabilities.heading"),
            lines: lines.collect(),
            note,
        })
    }

    fn messages(&self, card: &Card) -> Option<Section> {
        let mut messages: Vec<&Message> = card.iter().flat_map(|it| &it.messages).collect();
        messages.sort_by_key(|message| Reverse(message.at));
        messages.truncate(MAX_MESSAGES);
        let sent = card.iter().map(|it| it.sent).sum();
        let shown = messages.len() as u64;
        let line = |message: &Message| Line {
            text: plain_line(&message.summary, MAX_SUMMARY_CHARS),
            detail: self.outcome(message),
            note: self.words.intl.date_and_time(self.words.locale, message.at),
        };
        (shown > 0).then(|| Section {
            label: self.words.count("sent", sent),
            lines: messages.into_iter().map(line).collect(),
            note: if shown < sent { self.words.text("overview.older") } else { String::new() },
        })
    }

    fn outcome(&self, message: &Message) -> String {
        if let Some(answer) = &message.answer {
            let options = self.words.config.action(&message.action).map(|it| it.options.iter());
            let option = options.into_iter().flatten().find(|option| option.id == *answer);
            let own = message.own_label.as_deref().map(|it| plain_line(it, MAX_SUMMARY_CHARS));
            return match own.as_deref().or_else(|| self.words.wording(&option?.wording)) {
                Some(answer) => self.words.text_with("outcome.answer", &[("answer", answer)]),
                None => self.words.text("outcome.answered"),
            };
        }
        self.words.text(match (message.delivery, message.question, message.proposal) {
            _ if message.was_declined => "outcome.declined",
            (Delivery::Failed(_), ..) => "outcome.undelivered",
            (Delivery::Pending | Delivery::Stopping(_), ..) => "outcome.sending",
            (_, None, None) => "outcome.delivered",
            (_, Some(QuestionState::Open), _) | (.., Some(Proposal::Proposed)) => "outcome.waiting",
            (_, Some(QuestionState::Expired), _) | (.., Some(Proposal::Expired)) => {
                "outcome.unanswered"
            }
            (_, Some(_), _) | (.., Some(Proposal::Cancelled)) => "outcome.cancelled",
            (.., Some(Proposal::Succeeded)) => "outcome.done",
            (.., Some(Proposal::Failed)) => "outcome.failed",
            (.., Some(_)) => "outcome.accepted",
        })
    }

    fn stop(&self, key: &str, field: &str, id: &str) -> Stop {
        let text = |member: &str| self.words.text(&format!("{key}.{member}"));
        Stop {
            field: field.to_owned(),
            id: id.to_owned(),
            label: text("label"),
            consequence: text("consequence"),
            confirm: text("confirm"),
        }
    }
}
