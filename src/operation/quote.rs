//! The terms that the company's backend offers, and what it is asked for them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::backend::{BackendCall, unavailable};
use crate::error::{Code, Result, require_text};
use crate::json::merged;
use crate::proof::issue::is_provable;
use crate::relationship::gate::target_not_found;

pub const SALT_TERM: &str = "vxp_salt";
const MAX_OBJECT_KILOBYTES: usize = 4;
const MAX_REASON_CHARS: usize = 200;

/// For parameters, terms and the like, which are stored and passed on.
pub fn require_bounded(field: &str, value: &impl Serialize) -> Result<()> {
    crate::error::require_small(field, value, MAX_OBJECT_KILOBYTES)
}

/// What an operation acts on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub customer_id: String,
    pub capability: String,
    pub identifier: String,
}

impl Subject {
    pub(crate) fn call(&self, kind: &str, more: Value) -> BackendCall {
        BackendCall { kind: kind.into(), data: merged(json!(self), more) }
    }

    pub(crate) fn quote_call(
        &self,
        initiator: &str,
        parameters: &Map<String, Value>,
        counter: Option<Value>,
    ) -> BackendCall {
        let data = json!({"initiator": initiator, "parameters": parameters});
        self.call(
            "operation.quote",
            merged(data, counter.map(|counter| json!({"counter": counter})).into()),
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    pub summary: String,
    pub terms: Map<String, Value>,
    #[serde(default)]
    pub precondition: Value,
    #[serde(default)]
    pub read_back_terms: Vec<String>,
    #[serde(default)]
    pub requires: Vec<String>,
    #[serde(default)]
    pub review_required: bool,
    #[serde(default = "yes")]
    pub user_approval_required: bool,
}

fn yes() -> bool {
    true
}

/// The backend's own words for a refusal, bounded.
pub(super) fn reason(text: &str) -> String {
    text.chars().take(MAX_REASON_CHARS).collect()
}

/// O3.
pub fn require_found(answer: &Value) -> Result<()> {
    if answer.get("found") == Some(&Value::Bool(false)) { Err(target_not_found()) } else { Ok(()) }
}

impl Quote {
    /// From the backend's answer to `operation.quote`.
    pub fn read(answer: Value) -> Result<Self> {
        require_found(&answer)?;
        if let Some(refusal) = answer.get("refused").and_then(Value::as_str) {
            return Err(Code::QuoteUnavailable
                .because("the company offers no such terms")
                .with("reason", reason(refusal)));
        }
        let mut quote: Self = crate::backend::answer::read("operation.quote", &answer)?;
        quote
            .complete()
            .map_err(|error| unavailable(format!("in its quote, {}", error.description)))?;
        Ok(quote)
    }

    fn complete(&mut self) -> Result<()> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(cause));
        require_text("summary", &self.summary, MAX_SUMMARY_CHARS)?;
        require_bounded("terms", &self.terms)?;
        require_bounded("precondition", &self.precondition)?;
        if self.terms.is_empty()
            || self.terms.contains_key(SALT_TERM)
            || !is_provable(&json!(self.terms))
        {
            return refuse(
                "terms: must have members, integers for numbers, and none of the names vxp_salt, _sd, _sd_alg and ...",
            );
        }
        if self.read_back_terms.is_empty() {
            self.read_back_terms = self.terms.keys().cloned().collect();
        }
        // What the company cannot promise is always read back.
        self.read_back_terms.extend(self.requires.iter().cloned());
        for names in [&mut self.read_back_terms, &mut self.requires] {
            names.sort();
            names.dedup();
        }
        if self.read_back_terms.iter().any(|name| !self.terms.contains_key(name)) {
            return refuse("read_back_terms and requires: must name terms");
        }
        Ok(())
    }

    /// O4.
    pub(super) fn commitment(&self) -> Value {
        json!({"mode": if self.requires.is_empty() { "firm" } else { "conditional" }, "requires": self.requires})
    }
}
