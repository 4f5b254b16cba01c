//! A person's agents, in finished sentences. The company's API serves it as JSON.

use serde::{Deserialize, Serialize};

/// What `<vxp-relationships>` renders, in finished sentences. Pass it on unchanged.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overview {
    pub locale: String,
    pub title: String,
    pub message: String,
    /// The agents that still have some permission, then those that ended. Each group is newest first.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::shape::Object>"))]
    pub agents: Vec<Agent>,
    /// The message to show when a revocation did not reach the company.
    pub unsent: String,
    /// The messages that confirm a revocation.
    pub relationship_revoked: String,
    pub delegation_revoked: String,
}

/// An agent with all that it holds, or, in a list of approvals, with one of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    /// The name that the agent claims. Only the host is vouched for.
    pub name: Option<String>,
    pub host: String,
    pub status: String,
    /// When the approval was given, and who ended what.
    pub history: String,
    pub terms: Vec<Section>,
    pub messages: Option<Section>,
    /// The buttons that revoke. The list is empty once nothing is left to revoke.
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub label: String,
    pub lines: Vec<Line>,
    pub note: String,
}

/// A permission and its resource, or a message and what came of it. `detail` and `note` may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub detail: String,
    pub note: String,
}

pub const RELATIONSHIP_FIELD: &str = "relationship_id";
pub const DELEGATION_FIELD: &str = "delegation_id";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stop {
    /// The form's field that carries `id`: `relationship_id` or `delegation_id`.
    pub field: String,
    pub id: String,
    pub label: String,
    pub consequence: String,
    pub confirm: String,
}

/// A stop that the person has just pressed, on the card of the agent with this name and host.
#[doc(hidden)]
#[derive(Deserialize)]
pub struct Stopped {
    pub field: String,
    pub name: Option<String>,
    pub host: String,
}
