//! An operation as the agent reads it, and as the company does.

use serde_json::{Map, Value, json};

use super::record::{Operation, Origin};
use super::state::State;
use crate::config::{Config, path};
use crate::error::Error;
use crate::json::{members, merged};

impl Operation {
    pub fn proposal_id(&self) -> String {
        format!("prop_{}_r{}", self.id, self.revision.number)
    }

    /// The operation's id and the revision's number.
    pub fn split_proposal_id(id: &str) -> Option<(&str, u32)> {
        let (operation_id, revision) = id.strip_prefix("prop_")?.rsplit_once("_r")?;
        Some((operation_id, revision.parse().ok()?))
    }

    fn request_url(&self, config: &Config) -> String {
        format!("{}/requests/{}", config.url(path::ENDPOINT), self.request_id)
    }

    /// R8: the `content` of the company's request.
    pub(crate) fn content(&self, config: &Config) -> Map<String, Value> {
        members([
            ("request_id", json!(self.request_id)),
            ("request_url", json!(self.request_url(config))),
            ("proposal_id", json!(self.proposal_id())),
            ("operation_id", json!(self.id)),
            ("summary", json!(self.revision.quote.summary)),
            ("terms_digest", json!(self.revision.digest)),
        ])
    }

    fn proposal(&self, config: &Config) -> Value {
        let (revision, limits) = (&self.revision, &config.negotiation);
        json!({
            "id": self.proposal_id(),
            "revision": revision.number,
            "state": if self.accepted_under.is_some() { State::Accepted } else { self.state() },
            "summary": revision.quote.summary,
            "terms": revision.terms(),
            "commitment": revision.quote.commitment(),
            "expires_at": revision.expires_at.rfc3339(),
            "user_approval_required": revision.quote.user_approval_required,
            "limits": {
                "max_revisions": limits.max_revisions,
                "revisions_left": limits.max_revisions.saturating_sub(revision.number),
                "max_accept_attempts": limits.max_accept_attempts,
                "accept_attempts_left": limits.max_accept_attempts.saturating_sub(self.stale_accepts),
            },
        })
    }

    /// Known once an execution has ended. After a failure, `applied` says whether the backend ever
    /// claimed to have made the change.
    fn effect(&self) -> Option<Value> {
        let sent = self.sent.as_ref().filter(|_| self.state().is_final())?;
        let applied = self.state() == State::Succeeded || sent.acknowledged;
        let change = &self.revision.quote.summary;
        Some(json!({"system": "company_system", "change": change, "applied": applied}))
    }

    pub fn view(&self, config: &Config) -> Value {
        let summary = self.result_summary();
        let cancellation = self
            .cancellation_requested_at
            .map(|at| json!({"requested_at": at.rfc3339(), "status": "requested", "reversal_promised": false}));
        let more = json!({
            "operation_id": self.id,
            "proposal": self.proposal(config),
            "effects": self.effect().as_slice(),
            "cancellation": cancellation,
            "result": summary.map(|summary| json!({"summary": summary, "data": self.observed})),
            "proof_url": format!("{}/proof", self.request_url(config)),
        });
        merged(self.history.view(&self.request_id, &self.subject.capability, &self.target), more)
    }

    /// 200 once it has ended, and 202 until then.
    pub(crate) fn progress(&self, config: &Config) -> super::StatusAndBody {
        (if self.state().is_final() { 200 } else { 202 }, self.view(config))
    }

    /// Agents replace their copy of the view with any body that has a `request_id`.
    pub(crate) fn refusal(&self, config: &Config, error: &Error) -> super::StatusAndBody {
        (error.status, merged(self.view(config), error.body()))
    }

    pub fn company_view(&self, config: &Config) -> Value {
        let waiting_for = if self.sent.is_some() { "settlement" } else { "review" };
        let (outbox_id, metadata) = match &self.origin {
            Origin::Company { outbox_id, metadata } => (Some(outbox_id), metadata.as_ref()),
            Origin::Agent { .. } => (None, None),
        };
        let more = json!({
            "customer_id": self.subject.customer_id,
            "client_id": self.party.client_id,
            "identifier": self.subject.identifier,
            "terms_digest": self.revision.digest,
            "waiting_for": (self.state() == State::WaitingHuman).then_some(waiting_for),
            "observed": self.observed,
            "outbox_id": outbox_id,
            "metadata": metadata,
        });
        merged(self.view(config), more)
    }
}
