//! One JSON object per line. Codes, tokens, keys and personal data never go here.

use serde_json::{Value, json};
use vxp_relationship::error::{Code, Error};
use vxp_relationship::json::merged;
use web_sys::console;

fn line(level: &str, event: &str, fields: Value) -> wasm_bindgen::JsValue {
    merged(fields, json!({"level": level, "event": event})).to_string().into()
}

pub fn warn(event: &str, fields: Value) {
    console::log_1(&line("warn", event, fields));
}

pub fn error(event: &str, fields: Value) {
    console::error_1(&line("error", event, fields));
}

/// A refusal's description can quote its input, so only that of a fault of ours is logged.
pub fn failure(event: &str, failure: &Error, fields: Value) {
    let fields = merged(fields, json!({"status": failure.status, "error": failure.code}));
    match failure.code {
        Code::ServerError | Code::BackendUnavailable => {
            error(event, merged(fields, json!({"cause": failure.description})));
        }
        _ => warn(event, fields),
    }
}
