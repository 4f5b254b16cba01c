//! O2: what terms cost, and what a cap demands of terms that do not say so plainly.

use serde_json::{Value, json};

use super::authority::Budget;
use super::quote::Quote;
use super::record::Operation;
use crate::backend::unavailable;
use crate::config::Config;
use crate::error::Result;

const DEFAULT_TERM: &str = "total";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Total {
    /// A total in pesos. A credit counts as zero, so that it never widens a cap.
    Pesos(u64),
    Absent,
    /// An ambiguous total, such as `"12.990"`, which is thirteen pesos to one reader and thirteen
    /// thousand to another.
    Unclear,
}

impl Total {
    /// What a cap must have left. `None` fits no cap.
    pub(crate) fn cost(self) -> Option<u64> {
        match self {
            Self::Pesos(amount) => Some(amount),
            Self::Absent => Some(0),
            Self::Unclear => None,
        }
    }
}

/// The name of the term that holds a capability's total.
pub(crate) fn total_term<'a>(config: &'a Config, capability: &str) -> &'a str {
    config.capability(capability).map_or(DEFAULT_TERM, |it| &it.total_term)
}

/// The fields of a log line about terms that a cap could not count.
pub(crate) fn no_total_warning(config: &Config, capability: &str, step: &str) -> Value {
    json!({"capability": capability, "total_term": total_term(config, capability), "step": step})
}

impl Quote {
    pub(crate) fn total(&self, term: &str) -> Total {
        let Some(total) = self.terms.get(term) else { return Total::Absent };
        match total.as_i64().or_else(|| total.as_str()?.trim().parse().ok()) {
            Some(amount) => Total::Pesos(amount.max(0).unsigned_abs()),
            None => Total::Unclear,
        }
    }

    /// Under a cap, an unclear total is refused, and terms with none need the person's own approval.
    /// The output says whether these are such terms.
    pub(crate) fn hold_to(&mut self, budget: Budget, term: &str) -> Result<bool> {
        match (budget, self.total(term)) {
            (Budget::Unlimited, _) | (_, Total::Pesos(_)) => Ok(false),
            (_, Total::Absent) => {
                self.user_approval_required = true;
                Ok(true)
            }
            (_, Total::Unclear) => Err(unavailable(format!(
                "in its quote, terms.{term}: must be whole pesos with no separator, to count against a cap"
            ))),
        }
    }
}

impl Operation {
    /// Reads the total from the term that held it when the revision was made. Release 0.1.0 did not
    /// store that name, so the configured one is tried, and then the default.
    pub(crate) fn total(&self, config: &Config) -> Total {
        let quote = &self.revision.quote;
        if let Some(term) = &self.revision.total_term {
            return quote.total(term);
        }
        match quote.total(total_term(config, &self.subject.capability)) {
            Total::Absent => quote.total(DEFAULT_TERM),
            total => total,
        }
    }
}
