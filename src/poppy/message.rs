//! A message from the agent (Poppy §8), and what VXP hears in it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::DATA_KEY;
use crate::error::{Code, Result, require_small};
use crate::json::merged;

const MAX_KILOBYTES: usize = 16;
const MAX_LOCALE_CHARS: usize = 64;

/// A message is logged as it came, so it keeps the members that we do not know.
#[derive(Clone, Serialize, Deserialize)]
pub struct Message(Map<String, Value>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Heard {
    /// An answer to a question, given in `data` (R16).
    Answer { alert_id: Option<String>, decision: String },
    /// An answer whose members have the wrong types.
    MalformedAnswer,
    /// The message's text. It is empty if the message has only `data` that is not VXP's.
    Text(String),
}

impl Message {
    fn member(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub(super) fn check(&self) -> Result<()> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(format!("message{cause}")));
        require_small("message", self, MAX_KILOBYTES)?;
        if self.member("author").and_then(|author| author.get("type")?.as_str()).is_none() {
            return refuse(".author.type: must be agent or human");
        }
        if self.member("text").is_some_and(|text| !text.is_string()) {
            return refuse(".text: must be a string");
        }
        let mut is_empty = self.text().is_empty();
        for name in ["data", "context", "extensions"] {
            match self.member(name).map(Value::as_object) {
                Some(None) => return refuse(&format!(".{name}: must be an object")),
                Some(Some(members)) => is_empty &= members.is_empty(),
                None => {}
            }
        }
        if is_empty { refuse(": needs text, data, context or extensions") } else { Ok(()) }
    }

    fn text(&self) -> &str {
        self.member("text").and_then(Value::as_str).unwrap_or_default()
    }

    pub(super) fn logged(&self, request_id: &str) -> Value {
        merged(Value::Object(self.0.clone()), json!({"id": request_id, "role": "user"}))
    }

    /// `None` leaves the locale as it is, and `Some(None)` clears it.
    pub(super) fn locale(&self) -> Option<Option<String>> {
        let locale = self.member("context")?.get("locale")?;
        Some(locale.as_str().map(|tag| tag.chars().take(MAX_LOCALE_CHARS).collect()))
    }

    /// An answer in `data` prevails over the text. `None` if there is nothing to reply to.
    pub(super) fn heard(&self) -> Option<Heard> {
        let data = self.member("data");
        let member = |name| data?.get(DATA_KEY)?.get(name).filter(|value| !value.is_null());
        match (member("decision"), member("alert_id")) {
            (None, None) if data.is_none() && self.text().is_empty() => None,
            (None, None) => Some(Heard::Text(self.text().into())),
            (Some(Value::String(decision)), alert_id @ (None | Some(Value::String(_)))) => {
                let alert_id = alert_id.and_then(Value::as_str).map(str::to_owned);
                Some(Heard::Answer { alert_id, decision: decision.clone() })
            }
            _ => Some(Heard::MalformedAnswer),
        }
    }
}
