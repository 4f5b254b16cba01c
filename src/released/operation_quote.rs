//! What version 0.1 published in `operation::quote`, and is no longer used.

use serde_json::Value;

use crate::error::Result;
use crate::operation::calls::NotFound;
use crate::relationship::gate::target_not_found;

#[deprecated(note = "`Quote::read` and `read_result` make this check")]
pub fn require_found(answer: &Value) -> Result<()> {
    NotFound::read(answer).map_or(Ok(()), |_| Err(target_not_found()))
}
