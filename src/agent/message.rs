//! A stored message as it stands: its one state, and its words made safe to show.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Refusal, Rule, list, text};
use crate::clock::Instant;
use crate::text::{plain_line, visible};

const MAX_LINE_CHARS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Open,
    Answered,
    Withdrawn,
    Replaced,
    Expired,
    Ended,
}

/// Gives `{state, reason, expires_at, locale, open_options, text}`.
#[derive(Deserialize)]
pub struct PresentMessage {
    content: Value,
    /// Whether the agent holds a verified receipt for it.
    has_receipt: bool,
    is_replaced: bool,
    /// A question's state or refusal, as the company last gave it.
    reported: Option<String>,
    /// A proposal as it was last read.
    review: Option<Value>,
    /// Why and when the relationship ended, if it has.
    ended: Option<(String, Instant)>,
    now: Instant,
}

impl Rule for PresentMessage {
    fn apply(self) -> Result<Value, Refusal> {
        let (state, reason) = self.state();
        let line = |words: &str| plain_line(words, MAX_LINE_CHARS);
        let option = |id: &str| {
            let label = self.content.get("option_labels").and_then(|all| all.get(id)?.as_str());
            let label = label.map(line).filter(|label| !label.is_empty());
            json!({"id": visible(id), "label": label.unwrap_or_else(|| line(id))})
        };
        let options = list(&self.content, "/options").iter().filter_map(Value::as_str);
        // After a counter, what is on offer is the latest revision.
        let summary = self.reviewed("/proposal/summary").or(text(&self.content, "/summary"));
        Ok(json!({
            "state": state,
            "reason": reason.map(line),
            "expires_at": self.expires_at().map(Instant::seconds),
            "locale": text(&self.content, "/locale").map(line),
            "open_options": self.content.get("open_options") == Some(&Value::Bool(true)),
            "text": {
                "title": text(&self.content, "/title").map(line),
                "summary": line(summary.unwrap_or_default()),
                "options": options.map(option).collect::<Vec<_>>(),
                "data": self.content.get("data").filter(|it| it.is_object()).map(cleaned),
            },
        }))
    }
}

impl PresentMessage {
    fn reviewed(&self, pointer: &str) -> Option<&str> {
        text(self.review.as_ref()?, pointer)
    }

    fn expires_at(&self) -> Option<Instant> {
        let stated = self.reviewed("/proposal/expires_at").or(text(&self.content, "/expires_at"));
        stated.and_then(Instant::parse_rfc3339)
    }

    /// What the person did comes first, then what the company did, then whichever end came earlier.
    fn state(&self) -> (State, Option<&str>) {
        let settled = self.settled();
        if self.is_replaced && settled.is_none_or(|(state, _)| state != State::Answered) {
            return (State::Replaced, Some("replaced_by_company"));
        }
        if let Some((state, reason)) = settled {
            return (state, Some(reason));
        }
        let expired_at = self.expires_at().filter(|at| *at <= self.now);
        match &self.ended {
            Some((reason, at)) if expired_at.is_none_or(|expired| *at <= expired) => {
                (State::Ended, Some(reason))
            }
            _ if expired_at.is_some() => (State::Expired, Some("not_answered_in_time")),
            _ => (State::Open, None),
        }
    }

    /// The state that follows from what the company has said of the message itself.
    fn settled(&self) -> Option<(State, &str)> {
        if self.has_receipt {
            return Some((State::Answered, "receipt_verified"));
        }
        let reason = self.reviewed("/reason");
        let ended = self.ended.as_ref().map_or("relationship_revoked", |(reason, _)| reason);
        Some(match (self.reported.as_deref().or(self.reviewed("/state"))?, reason) {
            ("revoked", _) | ("cancelled", Some("relationship_revoked" | "delegation_revoked")) => {
                (State::Ended, ended)
            }
            ("expired", _) => (State::Expired, "not_answered_in_time"),
            ("cancelled", Some("cancelled_by_agent")) => (State::Answered, "declined"),
            ("cancelled", Some(why @ "relationship_expired")) => (State::Ended, why),
            ("cancelled", _) => (State::Withdrawn, reason.unwrap_or("cancelled_by_company")),
            (why @ ("undeliverable" | "alert_not_found"), _) => (State::Withdrawn, why),
            (why @ "already_answered", _) => (State::Answered, why),
            ("failed", _) => (State::Answered, reason.unwrap_or("failed")),
            ("accepted" | "waiting_human" | "executing" | "pending_verification", _) => {
                (State::Answered, "accepted")
            }
            ("succeeded", _) => (State::Answered, "succeeded"),
            _ => return None,
        })
    }
}

/// The same JSON, with every name and string as a plain line.
pub(super) fn cleaned(value: &Value) -> Value {
    match value {
        Value::String(words) => plain_line(words, MAX_LINE_CHARS).into(),
        Value::Array(items) => items.iter().map(cleaned).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, it)| (plain_line(name, MAX_LINE_CHARS), cleaned(it)))
            .collect(),
        other => other.clone(),
    }
}
