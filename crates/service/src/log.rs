//! One JSON object per line. Codes, tokens, keys and personal data never go here.

use serde::Serialize;
use serde_json::{Value, json};
use vxp_relationship::error::{Code, Error};
use vxp_relationship::json::merged;

use crate::host::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Warn,
    /// A fault of the edge or of the company's backend.
    Error,
}

/// Formats one log line. `request_id` is `None` only for a panic, whose request is unknown.
pub fn line(level: Level, event: &str, request_id: Option<&str>, fields: Value) -> String {
    merged(fields, json!({"level": level, "event": event, "request_id": request_id})).to_string()
}

/// The log of one request, or of one alarm.
#[derive(Clone, Copy)]
pub(crate) struct Log<'a> {
    pub host: &'a dyn Host,
    pub request_id: &'a str,
}

impl Log<'_> {
    fn write(self, level: Level, event: &str, fields: Value) {
        self.host.log(level, &line(level, event, Some(self.request_id), fields));
    }

    pub fn warn(self, event: &str, fields: Value) {
        self.write(Level::Warn, event, fields);
    }

    pub fn error(self, event: &str, fields: Value) {
        self.write(Level::Error, event, fields);
    }

    /// Logs a failure. A refusal's description can quote its input, so only an internal fault's is
    /// logged.
    pub fn failure(self, event: &str, failure: &Error, fields: Value) {
        let fields = merged(fields, json!({"status": failure.status, "error": failure.code}));
        match failure.code {
            Code::ServerError | Code::BackendUnavailable => {
                self.error(event, merged(fields, json!({"cause": failure.description})));
            }
            _ => self.warn(event, fields),
        }
    }
}
