//! Whether a chain is about the operation that the agent was shown.

use serde_json::Value;

use super::Failure;
use super::chain::{CLOSED_STATES, Chain, one_of};
use super::disclosures::MIN_SALT_BYTES;
use super::reading::{Members as _, integer, same};
use super::statement::Statement;
use super::verdict::require;
use crate::jose::{canonical_json, from_base64url};
use crate::proof::{Kind, TermsInput, digest};

pub fn check(operation: &Value, chain: &Chain, company: &str) -> Result<(), Failure> {
    // A native view's own `state` is the request's, which has other values.
    let (proposal, state) = match operation.get("proposal") {
        Some(proposal) => (proposal, operation.at("projections").at("poppy")),
        None => (operation, operation.at("state")),
    };
    let operation_id = operation.at("operation_id");
    require(same(operation_id, chain.opening().at("op")), "operation_id_mismatch")?;

    let signed = chain.statements.iter().find(|statement| {
        statement.kind == Kind::Terms && same(statement.body("revision"), proposal.at("revision"))
    });
    let signed = signed.ok_or(Failure::of("operation_revision_unknown"))?;
    if proposal.get("summary").is_none() || proposal.get("user_approval_required").is_none() {
        return Err(Failure::Malformed("the operation lacks summary or user_approval_required"));
    }
    let agrees = match terms_input(company, operation_id, proposal) {
        Some(shown) => *signed.body("terms_digest") == shown.digest()?,
        // A summary with a lone surrogate is not read as a string, and has a code of its own.
        None => canonical_json(proposal.at("summary")).map(|_| false)?,
    };
    require(agrees, "operation_terms_mismatch")?;

    let terms = proposal.at("terms");
    let salt = terms.at("vxp_salt").as_str().and_then(from_base64url);
    require(salt.is_some_and(|salt| salt.len() >= MIN_SALT_BYTES), "weak_terms_salt")?;
    for (seq, statement) in chain.statements.iter().enumerate() {
        if statement.kind == Kind::ReadBack && statement.body("matches_terms") == true {
            require_observed_as_agreed(statement, terms).map_err(|failure| failure.at(seq))?;
        }
    }
    require_result(chain, state, operation.at("result").at("summary"))
}

fn terms_input<'a>(
    company: &'a str,
    operation_id: &'a Value,
    proposal: &'a Value,
) -> Option<TermsInput<'a>> {
    Some(TermsInput {
        company,
        operation_id: operation_id.as_str()?,
        revision: integer(proposal.at("revision"))?.try_into().ok()?,
        summary: proposal.at("summary").as_str()?,
        terms: proposal.at("terms"),
        expires_at: proposal.at("expires_at").as_str()?,
        user_approval_required: proposal.at("user_approval_required").as_bool()?,
    })
}

fn require_observed_as_agreed(read_back: &Statement, terms: &Value) -> Result<(), Failure> {
    for (name, observed) in read_back.body("observed").as_object().into_iter().flatten() {
        if let Some(term) = terms.get(name) {
            let agrees = canonical_json(observed)? == canonical_json(term)?;
            require(agrees, "read_back_terms_mismatch")?;
        }
    }
    Ok(())
}

/// A revocation withdraws a statement and does not change the operation, so it is ignored here.
fn require_result(chain: &Chain, state: &Value, summary: &Value) -> Result<(), Failure> {
    let last = chain.latest(Kind::Correction).or(chain.latest(Kind::Outcome));
    let last = last.ok_or(Failure::of("no_outcome"))?;
    let closed = one_of(state, &CLOSED_STATES);
    require(last.body("state") == closed.unwrap_or("unknown"), "operation_state_mismatch")?;
    if closed.is_none() {
        return Ok(());
    }
    let empty = Value::from("");
    let digest = digest::of_json(if summary.is_null() { &empty } else { summary })?;
    require(*last.body("result_summary_digest") == digest, "operation_result_mismatch")
}
