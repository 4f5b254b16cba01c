//! What version 0.1 published in `operation`, and is now elsewhere.

pub mod negotiate {
    pub use crate::negotiation::proposal::{
        Accept, Accepted, Approval, ApprovedBy, Counter, CounterTerms, Countered, Proposal,
        proposal_not_found,
    };
}

pub mod request {
    pub use crate::negotiation::request::{
        AgentRequest, CheckRequest, Checked, FollowRequest, Inquiry, Propose, read_result,
        started_by_agent,
    };
}

pub mod held {
    pub use crate::negotiation::held::{FollowHeld, HoldRequest, Holding, Intent};
}

#[deprecated = "renamed to StatusAndBody"]
pub type Answer = crate::operation::StatusAndBody;
