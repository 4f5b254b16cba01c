//! The terms that the company's backend offers, and what it is asked for them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::calls::{CounteredTerms, Initiator, QuoteAnswer, QuoteRefused, QuoteRequest};
use super::shapes::{Commitment, CommitmentMode, QuoteUnavailable};
use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::backend::webhook::Webhook;
use crate::backend::{BackendCall, unavailable};
use crate::error::{Code, Result, require_text};
use crate::proof::issue::is_provable;
use crate::relationship::gate::target_not_found;

pub const SALT_TERM: &str = "vxp_salt";
const MAX_OBJECT_KILOBYTES: usize = 4;
const MAX_REASON_CHARS: usize = 200;

/// Limits the size of parameters, terms and other values which are stored and passed on.
pub fn require_bounded(field: &str, value: &impl Serialize) -> Result<()> {
    crate::error::require_small(field, value, MAX_OBJECT_KILOBYTES)
}

/// What an operation acts on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Subject {
    pub customer_id: String,
    pub capability: String,
    /// The resource.
    pub identifier: String,
}

impl Subject {
    pub(crate) fn quote_call(
        &self,
        initiator: Initiator,
        locale: &str,
        parameters: &Map<String, Value>,
        counter: Option<CounteredTerms>,
    ) -> BackendCall {
        QuoteRequest { subject: self, initiator, locale, parameters, counter }.to_call()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Quote {
    /// What the person approves.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_SUMMARY_CHARS)))]
    pub summary: String,
    /// Up to 4 KB. Numbers are integers; write other amounts as strings.
    pub terms: Map<String, Value>,
    /// Any value of yours, such as a row version. It comes back with the execution.
    #[serde(default)]
    pub precondition: Value,
    /// The terms that must read back equal. By default all of them.
    #[serde(default)]
    pub read_back_terms: Vec<String>,
    /// The terms that you cannot promise. They make the commitment conditional.
    #[serde(default)]
    pub requires: Vec<String>,
    /// Whether your staff must approve it before it is executed.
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

impl Quote {
    /// Reads the backend's answer to `operation.quote`.
    pub fn read(answer: Value) -> Result<Self> {
        let mut quote = match QuoteAnswer::read(&answer)? {
            QuoteAnswer::Quote(quote) => quote,
            // O3: someone else's resource is reported as missing.
            QuoteAnswer::NotFound(_) => return Err(target_not_found()),
            QuoteAnswer::Refused(QuoteRefused { refused }) => {
                let refusal = Code::QuoteUnavailable.because("the company offers no such terms");
                return Err(refusal.with_members(&QuoteUnavailable { reason: reason(&refused) }));
            }
        };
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

    /// The commitment that goes with the terms (O4).
    pub(super) fn commitment(&self) -> Commitment {
        let mode = if self.requires.is_empty() {
            CommitmentMode::Firm
        } else {
            CommitmentMode::Conditional
        };
        Commitment { mode, requires: self.requires.clone() }
    }
}

pub use crate::released::operation_quote::*;
