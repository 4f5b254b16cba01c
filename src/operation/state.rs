//! A request's states. Any transition that is not listed here is refused.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shapes::{Projections, RequestEvents, RequestView, TransitionView};
use crate::clock::Instant;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "OperationState"))]
#[serde(rename_all = "snake_case")]
pub enum State {
    // The company reads only requests that have an operation, and so never these two.
    #[cfg_attr(feature = "schema", schemars(skip))]
    Received,
    #[cfg_attr(feature = "schema", schemars(skip))]
    AuthorizationRequired,
    Proposed,
    Accepted,
    WaitingHuman,
    Executing,
    PendingVerification,
    Succeeded,
    Failed,
    Cancelled,
    Expired,
}

use State::*;

impl State {
    fn successors(self) -> &'static [Self] {
        match self {
            Received => &[AuthorizationRequired, Proposed, Failed],
            AuthorizationRequired => &[Proposed, Cancelled, Expired, Failed],
            Proposed => &[Proposed, Accepted, Cancelled, Expired, Failed],
            Accepted => &[WaitingHuman, Executing, Cancelled, Failed],
            WaitingHuman => &[Executing, PendingVerification, Succeeded, Failed, Cancelled],
            Executing => &[PendingVerification, Succeeded, Failed],
            PendingVerification => &[Succeeded, Failed, Cancelled, WaitingHuman],
            Succeeded | Failed | Cancelled | Expired => &[],
        }
    }

    pub fn is_final(self) -> bool {
        self.successors().is_empty()
    }

    /// Poppy has no state for a request that has no operation.
    fn projections(self, has_operation: bool) -> Projections {
        let (poppy, a2a) = match self {
            Received => (None, "SUBMITTED"),
            AuthorizationRequired => (None, "AUTH_REQUIRED"),
            Proposed => (Some("proposed"), "INPUT_REQUIRED"),
            Accepted | WaitingHuman | Executing | PendingVerification => {
                (Some("in_progress"), "WORKING")
            }
            Succeeded => (Some("succeeded"), "COMPLETED"),
            Failed => (Some("failed"), "FAILED"),
            Cancelled => (Some("cancelled"), "CANCELED"),
            Expired => (Some("expired"), "CANCELED"),
        };
        Projections { poppy: poppy.filter(|_| has_operation), a2a: format!("TASK_STATE_{a2a}") }
    }
}

pub(crate) const CANCELLED_BY_AGENT: &str = "cancelled_by_agent";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Transition {
    to: State,
    at: Instant,
    reason: String,
}

/// Every state that a request has been in. It starts at `received`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History(Vec<Transition>);

impl History {
    pub fn new(at: Instant) -> Self {
        Self(vec![Transition { to: Received, at, reason: "request_received".into() }])
    }

    pub fn state(&self) -> State {
        self.0.last().map_or(Received, |last| last.to)
    }

    pub(crate) fn started_at(&self) -> Instant {
        self.0.first().map_or(Instant(0), |first| first.at)
    }

    pub(super) fn has_moved_at(&self, at: Instant) -> bool {
        self.0.last().is_some_and(|last| last.at == at)
    }

    pub(crate) fn ended_at(&self) -> Option<Instant> {
        self.0.last().filter(|last| last.to.is_final()).map(|last| last.at)
    }

    pub fn go(&mut self, to: State, reason: &str, at: Instant) -> Result<()> {
        let from = self.state();
        if !from.successors().contains(&to) {
            return Err(Error::internal(format!("a request cannot go from {from:?} to {to:?}")));
        }
        self.0.push(Transition { to, at, reason: reason.into() });
        Ok(())
    }

    /// Whether the agent called a proposal off before anyone had accepted it.
    pub(crate) fn was_declined(&self) -> bool {
        matches!(self.0.as_slice(), [.., offer, end] if offer.to == Proposed && end.reason == CANCELLED_BY_AGENT)
    }

    fn has_operation(&self) -> bool {
        self.0.iter().any(|transition| transition.to == Proposed)
    }

    /// The members that every view has.
    pub(crate) fn view(&self, request_id: &str, capability: &str, target: &Value) -> RequestView {
        let state = self.state();
        RequestView {
            request_id: request_id.into(),
            operation: capability.into(),
            target: target.clone(),
            state,
            projections: state.projections(self.has_operation()),
            reason: self.0.last().filter(|_| state.is_final()).map(|last| last.reason.clone()),
        }
    }

    pub(crate) fn transitions(&self) -> Vec<TransitionView> {
        let mut views = Vec::new();
        let mut from = None;
        for (seq, Transition { to, at, reason }) in self.0.iter().cloned().enumerate() {
            let Projections { a2a, poppy } = to.projections(self.has_operation());
            views.push(TransitionView { seq, from, to, at: at.into(), reason, a2a, poppy });
            from = Some(to);
        }
        views
    }

    pub(crate) fn events(&self, request_id: &str) -> Value {
        json!(RequestEvents { request_id, events: self.transitions() })
    }
}
