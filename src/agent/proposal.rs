//! R8: the terms that the person is shown are those that the company signed, accepts and proves.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, Rule, is_identifier, require, text};
use crate::proof::TermsInput;

#[derive(Deserialize)]
struct View {
    request_id: String,
    operation_id: String,
    proposal: Revision,
}

#[derive(Deserialize)]
struct Revision {
    id: String,
    revision: u32,
    summary: String,
    terms: Value,
    expires_at: String,
    user_approval_required: bool,
}

/// Checks a request's view against the message that announced it. Gives `{terms_digest, signed}`. A
/// later revision is not `signed`: only the proof will vouch for it.
#[derive(Deserialize)]
pub struct ReadProposal {
    issuer: String,
    /// The `content` of the verified message.
    content: Value,
    view: View,
    /// Before accepting: the digest of what the person approved.
    approved: Option<String>,
}

impl Rule for ReadProposal {
    fn apply(self) -> Result<Value, Refusal> {
        let View { request_id, operation_id, proposal } = &self.view;
        let announced = |pointer| text(&self.content, pointer);
        let as_announced = |holds, cause| require(holds, 502, "terms_digest_mismatch", cause);
        let is_same = announced("/request_id") == Some(request_id)
            && announced("/operation_id").is_none_or(|id| id == operation_id);
        as_announced(is_same, "the company served another request than it announced")?;
        let cause = "the proposal's id is no identifier";
        require(is_identifier(&proposal.id), 502, "malformed_identifiers", cause)?;

        let terms = TermsInput {
            company: &self.issuer,
            operation_id,
            revision: proposal.revision,
            summary: &proposal.summary,
            terms: &proposal.terms,
            expires_at: &proposal.expires_at,
            user_approval_required: proposal.user_approval_required,
        };
        let digest = terms.digest().map_err(|error| Self::unreadable(error.cause()))?;
        let signed = announced("/proposal_id") == Some(&proposal.id) || proposal.revision <= 1;
        let agrees = !signed || announced("/terms_digest") == Some(&digest);
        as_announced(agrees, "the terms served are not those that the company signed")?;
        let is_approved = self.approved.is_none_or(|approved| approved == digest);
        require(is_approved, 409, "terms_changed", "these are not the terms that were approved")?;
        Ok(json!({"terms_digest": digest, "signed": signed}))
    }
}

/// Checks that a proof records the approval that this agent gave. A valid proof could record another.
#[derive(Deserialize)]
pub struct CheckApproval {
    /// The revision that the proof says was approved, and by what method.
    proven: Option<u32>,
    method: Option<String>,
    /// The revision that the agent accepted.
    accepted: Option<u32>,
}

impl Rule for CheckApproval {
    fn apply(self) -> Result<Value, Refusal> {
        let is_ours = self.method.as_deref() == Some("agent_asserted");
        let cause = "the proof records an approval that this agent did not give";
        require(!is_ours || self.proven == self.accepted, 502, "approval_mismatch", cause)?;
        Ok(Value::Null)
    }
}
