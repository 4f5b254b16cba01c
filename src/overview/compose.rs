//! Puts a person's delegations into words.

use super::read::{Connection, Connections, Message, is_open};
use super::view::{Agent, DELEGATION_FIELD, Line, Overview, RELATIONSHIP_FIELD, Section, Stop};
use crate::clock::Instant;
use crate::consent::compose::{action_text, agent_name, capability_lines, host};
use crate::consent::words::{Words, plain_line};
use crate::operation::state::State as Proposal;
use crate::relationship::outbox::Delivery;
use crate::relationship::question::QuestionState;
use crate::relationship::record::{Relationship, State};
use crate::relationship::revoke::{Revocation, Revoker};

const MAX_SUMMARY_CHARS: usize = 500;

pub fn compose(words: Words, connections: &Connections) -> Overview {
    let writer = Writer { words, now: connections.at };
    let message = if connections.list.is_empty() { "overview.empty" } else { "overview.message" };
    Overview {
        locale: words.locale.to_owned(),
        title: words.text("overview.title"),
        message: words.text(message),
        agents: connections.list.iter().map(|connection| writer.agent(connection)).collect(),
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
    fn agent(&self, connection: &Connection) -> Agent {
        let delegation = &connection.delegation;
        let is_open = is_open(delegation, self.now);
        let in_force =
            connection.relationship.as_ref().filter(|it| it.state(self.now) == State::Active);
        let status = match (is_open, &delegation.redeemed) {
            (true, None) => "status.waiting",
            (true, _) if in_force.is_some() => "status.active",
            (true, _) => "status.no_contact",
            (false, _) if delegation.revoked.is_some() => "status.disconnected",
            (false, _) => "status.expired",
        };
        let terms = in_force.into_iter().flat_map(|it| [self.actions(it), self.limit(it)]);
        let stops = [
            in_force.map(|it| self.stop("stop_contact", RELATIONSHIP_FIELD, &it.id)),
            is_open.then(|| self.stop("disconnect", DELEGATION_FIELD, &delegation.id)),
        ];
        Agent {
            name: agent_name(delegation.client_name.as_deref()),
            host: host(&delegation.client_id),
            status: self.words.text(status),
            history: self.history(connection),
            terms: terms.chain(self.capabilities(connection)).collect(),
            messages: self.messages(connection),
            stops: stops.into_iter().flatten().collect(),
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
        let actions = relationship.actions.iter();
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

    fn capabilities(&self, connection: &Connection) -> Option<Section> {
        let delegation = &connection.delegation;
        let until = delegation.redeemed.as_ref()?.capabilities_until;
        let lines = capability_lines(&self.words, &delegation.granted, &connection.resources);
        let lines = lines.into_iter().map(|line| Line {
            text: line.text,
            detail: line.resource,
            note: line.spending_limit.unwrap_or_default(),
        });
        (!delegation.capabilities(self.now).is_empty()).then(|| Section {
            label: self.words.text("capabilities.heading"),
            lines: lines.collect(),
            note: self.until(until),
        })
    }

    fn messages(&self, connection: &Connection) -> Option<Section> {
        let sent = connection.sent;
        let shown = connection.messages.len() as u64;
        let line = |message: &Message| Line {
            text: plain_line(&message.summary, MAX_SUMMARY_CHARS),
            detail: self.outcome(message),
            note: self.words.intl.date_and_time(self.words.locale, message.at),
        };
        (shown > 0).then(|| Section {
            label: self.words.count("sent", sent),
            lines: connection.messages.iter().map(line).collect(),
            note: if shown < sent { self.words.text("overview.older") } else { String::new() },
        })
    }

    fn outcome(&self, message: &Message) -> String {
        if let Some(answer) = &message.answer {
            let options = self.words.config.action(&message.action).map(|it| it.options.iter());
            let option = options.into_iter().flatten().find(|option| option.id == *answer);
            return match option.and_then(|option| self.words.wording(&option.wording)) {
                Some(answer) => self.words.text_with("outcome.answer", &[("answer", answer)]),
                None => self.words.text("outcome.answered"),
            };
        }
        self.words.text(match (message.delivery, message.question, message.proposal) {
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
