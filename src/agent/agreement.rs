//! A verified agreement against what the agent asked for.

use serde::Deserialize;
use serde_json::Value;

use super::{Refusal, Rule, is_identifier, require};
use crate::agreement::claims::Agreement;

/// `iat` and `exp` may each have been rounded.
const ROUNDING_SECONDS: u64 = 2;

/// What the agent asked for. A member that is `None` was left to the company.
#[derive(Deserialize)]
pub struct Asked {
    actions: Option<Vec<String>>,
    max_per_day: Option<u64>,
    duration_seconds: Option<u64>,
}

/// R1: the company and the person may lower what was asked for, never raise it.
#[derive(Deserialize)]
pub struct CheckGrant {
    agreement: Agreement,
    asked: Asked,
}

impl Rule for CheckGrant {
    fn apply(self) -> Result<Value, Refusal> {
        let Self { agreement, asked } = self;
        let is_usable = is_identifier(&agreement.rel);
        require(is_usable, 502, "malformed_identifiers", "the agreement's rel is no identifier")?;

        let within = |holds, cause| require(holds, 502, "agreement_exceeds_request", cause);
        let all_asked = |asked: Vec<String>| agreement.actions.iter().all(|it| asked.contains(it));
        within(asked.actions.is_none_or(all_asked), "it has an action that was not asked for")?;
        let max_per_day = u64::from(agreement.limits.max_per_day);
        let daily = asked.max_per_day.is_none_or(|asked| max_per_day <= asked);
        within(daily, "its daily limit is higher than was asked for")?;
        let seconds = agreement.exp.saturating_sub(agreement.iat).saturating_sub(ROUNDING_SECONDS);
        let lasting = asked.duration_seconds.is_none_or(|asked| seconds <= asked);
        within(lasting, "it lasts longer than was asked for")?;
        Ok(Value::Null)
    }
}
