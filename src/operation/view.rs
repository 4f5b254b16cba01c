//! An operation as the agent reads it, and as the company does.

use serde_json::{Value, json};

use super::record::{Operation, Origin};
use super::shapes::{
    AgentOperation, Cancellation, CancellationStatus, CompanyOperation, EffectView,
    NegotiationLimits, OperationResult, ProposalView, WaitingFor,
};
use super::state::State;
use crate::config::{Config, path};
use crate::error::Error;
use crate::json::merged;

impl Operation {
    pub fn proposal_id(&self) -> String {
        format!("prop_{}_r{}", self.id, self.revision.number)
    }

    /// The operation's id and the revision's number.
    pub fn split_proposal_id(id: &str) -> Option<(&str, u32)> {
        let (operation_id, revision) = id.strip_prefix("prop_")?.rsplit_once("_r")?;
        Some((operation_id, revision.parse().ok()?))
    }

    pub(crate) fn request_url(&self, config: &Config) -> String {
        format!("{}/requests/{}", config.url(path::ENDPOINT), self.request_id)
    }

    fn proposal(&self, config: &Config) -> ProposalView {
        let (revision, limits) = (&self.revision, &config.negotiation);
        ProposalView {
            id: self.proposal_id(),
            revision: revision.number,
            state: if self.accepted_under.is_some() { State::Accepted } else { self.state() },
            summary: revision.quote.summary.clone(),
            terms: revision.terms(),
            commitment: revision.quote.commitment(),
            expires_at: revision.expires_at.into(),
            user_approval_required: revision.quote.user_approval_required,
            limits: NegotiationLimits {
                max_revisions: limits.max_revisions,
                revisions_left: limits.max_revisions.saturating_sub(revision.number),
                max_accept_attempts: limits.max_accept_attempts,
                accept_attempts_left: limits.max_accept_attempts.saturating_sub(self.stale_accepts),
            },
        }
    }

    /// The operation's effect, which is known once an execution has ended. After a failure, `applied`
    /// says whether the backend ever claimed to have made the change.
    fn effect(&self) -> Option<EffectView> {
        let sent = self.sent.as_ref().filter(|_| self.state().is_final())?;
        let applied = self.state() == State::Succeeded || sent.acknowledged;
        let change = self.revision.quote.summary.clone();
        Some(EffectView { system: "company_system", change, applied })
    }

    pub fn view(&self, config: &Config) -> Value {
        json!(self.for_agent(config))
    }

    fn for_agent(&self, config: &Config) -> AgentOperation {
        let cancellation = self.cancellation_requested_at.map(|at| Cancellation {
            requested_at: at.into(),
            status: CancellationStatus::Requested,
            reversal_promised: false,
        });
        let result = self.result_summary().map(|summary| OperationResult {
            summary: summary.into(),
            data: self.observed.clone(),
        });
        AgentOperation {
            request: self.history.view(&self.request_id, &self.subject.capability, &self.target),
            operation_id: self.id.clone(),
            proposal: self.proposal(config),
            effects: self.effect().into_iter().collect(),
            cancellation,
            result,
            proof_url: format!("{}/proof", self.request_url(config)),
        }
    }

    /// The operation's view, with status 200 once it has ended and 202 until then.
    pub(crate) fn progress(&self, config: &Config) -> super::StatusAndBody {
        (if self.state().is_final() { 200 } else { 202 }, self.view(config))
    }

    /// A refusal that includes the whole view. Agents replace their copy of the view with any body that
    /// has a `request_id`.
    pub(crate) fn refusal(&self, config: &Config, error: &Error) -> super::StatusAndBody {
        (error.status, merged(self.view(config), error.body()))
    }

    pub(crate) fn for_company(&self, config: &Config) -> CompanyOperation {
        let waiting_for =
            if self.sent.is_some() { WaitingFor::Settlement } else { WaitingFor::Review };
        let (outbox_id, metadata) = match &self.origin {
            Origin::Company { outbox_id, metadata } => (Some(outbox_id.clone()), metadata.clone()),
            Origin::Agent { .. } => (None, None),
        };
        CompanyOperation {
            shared: self.for_agent(config),
            customer_id: self.subject.customer_id.clone(),
            client_id: self.party.client_id.clone(),
            identifier: self.subject.identifier.clone(),
            created_at: self.history.started_at().into(),
            terms_digest: self.revision.digest.clone(),
            waiting_for: (self.state() == State::WaitingHuman).then_some(waiting_for),
            observed: self.observed.clone(),
            outbox_id,
            metadata,
        }
    }
}
