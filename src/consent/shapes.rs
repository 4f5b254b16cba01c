//! A decision and its evidence, as the company reads them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::convert;
use crate::oauth::details::Details;
use crate::oauth::terms::{SomeLimits, Terms};
use crate::shape::{Object, Time};

/// How you authenticated the person. Other members are kept, up to 2 KB in all.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("additionalProperties" = true)))]
pub struct Evidence {
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = 100)))]
    pub method: String,
}

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, untagged))]
pub enum RelationshipChoice {
    AllOrNone(bool),
    Less(Narrower),
}

impl RelationshipChoice {
    /// Serde's `untagged` would not say which member is at fault.
    pub(super) fn read(choice: &Value) -> Result<Self, String> {
        match choice {
            Value::Bool(all) => Ok(Self::AllOrNone(*all)),
            Value::Object(_) => convert(choice).map(Self::Less).map_err(|error| error.to_string()),
            _ => Err("must be false, true or {actions, limits}".into()),
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(deny_unknown_fields)]
pub struct Narrower {
    pub actions: Option<Vec<String>>,
    #[serde(default, deserialize_with = "crate::json::object")]
    #[cfg_attr(feature = "schema", schemars(!default, with = "Option<SomeLimits>"))]
    pub limits: SomeLimits,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Decision"))]
pub struct DecisionSummary {
    pub approved: bool,
    /// What was granted, or false.
    pub relationship: GrantedRelationship,
    pub delegation_id: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged)]
pub enum GrantedRelationship {
    Terms(Terms),
    #[cfg_attr(feature = "schema", schemars(extend("const" = false)))]
    None(bool),
}

/// What a person was shown, what they chose, how they authenticated, and when.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ConsentEvidence {
    pub customer_id: String,
    pub client_id: String,
    pub delegation_id: Option<String>,
    pub asked_at: Time,
    pub decided_at: Time,
    pub asked: Details,
    // The view is passed on as it was stored, perhaps by an earlier release.
    #[cfg_attr(feature = "schema", schemars(with = "super::view::View"))]
    pub shown: Value,
    /// Whether the decision named that view by its `view_id`.
    pub view_confirmed: bool,
    pub approved: bool,
    pub granted: Option<Details>,
    #[cfg_attr(feature = "schema", schemars(with = "Evidence"))]
    pub evidence: Object,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ConsentPage {
    pub consents: Vec<ConsentEvidence>,
    /// Null on the last page.
    pub next: Option<String>,
}
