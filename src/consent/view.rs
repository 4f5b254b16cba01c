//! What the person is shown, in finished sentences. The company's API serves it as JSON.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Expired,
    Decided,
    /// A resource in the request is not this customer's (O2).
    WrongAccount,
}

/// What `<vxp-consent>` renders, in finished sentences. Pass it on unchanged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ConsentView"))]
pub struct View {
    /// It starts with the locale and a dot. A decision names it, to say what was on the screen, and for whom.
    pub view_id: String,
    pub status: Status,
    pub locale: String,
    pub company: String,
    pub title: String,
    /// While pending, a warning to go on only if one started this. Otherwise, what to do next.
    pub message: String,
    /// The prompt is present only while the request is pending.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::shape::Object>"))]
    pub prompt: Option<Prompt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub agent_label: String,
    /// The name that the agent claims. Only the host is vouched for.
    pub agent_name: Option<String>,
    pub agent_host: String,
    /// The code for the person to compare. An offer made in a conversation has none.
    pub user_code: Option<String>,
    pub capabilities: Option<Capabilities>,
    pub relationship: Option<Relationship>,
    pub approve: String,
    pub deny: String,
    /// The message to show when a decision did not reach the company.
    pub unsent: String,
    /// The message to show when the view changed before the decision arrived.
    pub changed: String,
    pub approved: Outcome,
    pub denied: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    pub heading: String,
    pub lines: Vec<CapabilityLine>,
    pub validity: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CapabilityLine {
    pub text: String,
    pub resource: String,
    pub spending_limit: Option<String>,
}

/// R3: the company, the actions, the limit and the validity, under a checkbox of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relationship {
    pub checkbox: String,
    pub hint: String,
    pub actions: Choice,
    pub max_per_day: Choice,
    pub duration_seconds: Choice,
    pub how_to_stop: String,
    /// The text and the address of the link to the page for revoking.
    pub stop_link: String,
    pub stop_url: String,
    /// The message to show when the person approves without the checkbox and nothing else is asked.
    pub unchecked: String,
    /// The message to show when the person checks the box but keeps none of the actions.
    pub no_actions: String,
    /// The sentences that follow the message of an approval.
    pub granted: String,
    pub withheld: String,
}

/// A set of options: every action that was asked for, or a requested limit followed by lower ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub options: Vec<ChoiceOption>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChoiceOption {
    pub value: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub title: String,
    pub message: String,
}

/// What a card says beside its view: whose account it is about, and where to stop what was approved.
#[doc(hidden)]
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Asides {
    /// The account that a decision would be made for.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::shape::Object>"))]
    pub account: Option<Account>,
    /// Present once the request is decided.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::shape::Object>"))]
    pub review: Option<ReviewLink>,
}

#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct Account {
    pub label: String,
    pub name: String,
    /// The text of the link that signs in to another account.
    pub other: String,
}

/// The link to the page for reviewing and revoking, and the sentence that introduces it.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct ReviewLink {
    pub note: String,
    pub text: String,
    pub url: String,
}
