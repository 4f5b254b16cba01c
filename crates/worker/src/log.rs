//! One JSON object per line. Codes, tokens, keys and personal data never go here.

use serde_json::{Value, json};
use vxp_relationship::error::{Code, Error};
use vxp_relationship::json::merged;
use web_sys::console;

const MAX_ROUTE_SEGMENTS: usize = 12;
/// The fixed segments of the routes. Any other may name a customer or be a code.
const ROUTE_WORDS: &str = ".well-known accept approve c cancel close company consent consents counter \
    customers decision delegations device events export handoff health keys messages oauth \
    operations outbox overview poppy proof proposals relationships replay replies requests review \
    revoke settle token v1 vxp";

/// A URL's path, with `*` for every segment that is not a fixed word.
pub fn route_name(url: &str) -> String {
    let segments = url.split('?').next().unwrap_or_default().split('/').skip(3);
    let is_fixed = |segment: &str| ROUTE_WORDS.split(' ').any(|word| word == segment);
    segments
        .take(MAX_ROUTE_SEGMENTS)
        .flat_map(|it| ["/", if is_fixed(it) { it } else { "*" }])
        .collect()
}

/// The log of one request, or of one wake-up of an object.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    /// `None` only for a panic, which does not know whose it is.
    pub request_id: Option<&'a str>,
}

impl Log<'_> {
    fn line(self, level: &str, event: &str, fields: Value) -> wasm_bindgen::JsValue {
        let common = json!({"level": level, "event": event, "request_id": self.request_id});
        merged(fields, common).to_string().into()
    }

    pub fn warn(self, event: &str, fields: Value) {
        console::log_1(&self.line("warn", event, fields));
    }

    pub fn error(self, event: &str, fields: Value) {
        console::error_1(&self.line("error", event, fields));
    }

    /// A refusal's description can quote its input, so only that of a fault of ours is logged.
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
