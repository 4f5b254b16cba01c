//! `authorization_details` (RFC 9396): the capabilities and the relationship that an agent asks for.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Profile;
use super::terms::{SomeLimits, Terms, distinct};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::json::convert;

pub const CAPABILITY_TYPE: &str = "https://vxpprotocol.org/rar/capability";
pub const RELATIONSHIP_TYPE: &str = "https://vxpprotocol.org/rar/relationship";

/// Each capability costs the company's backend a call, and the person a line to read.
const MAX_CAPABILITIES: usize = 10;
pub const MAX_IDENTIFIER_CHARS: usize = 128;

/// Capabilities over one resource.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct CapabilityEntry {
    pub actions: Vec<String>,
    pub identifier: String,
    pub max_total_clp: Option<u64>,
}

impl CapabilityEntry {
    pub fn to_json(&self) -> Value {
        let Self { actions, identifier, max_total_clp } = self;
        match max_total_clp {
            None => json!({"type": CAPABILITY_TYPE, "actions": actions, "identifier": identifier}),
            Some(cap) => json!({
                "type": CAPABILITY_TYPE, "actions": actions, "identifier": identifier,
                "limits": {"max_total_clp": cap},
            }),
        }
    }
}

pub(crate) fn relationship_entry(Terms { actions, limits }: &Terms) -> Value {
    json!({"type": RELATIONSHIP_TYPE, "actions": actions, "identifier": "relationship", "limits": limits})
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Permissions"))]
pub struct Details {
    pub capabilities: Vec<CapabilityEntry>,
    pub relationship: Option<Terms>,
    /// A Poppy sign-in asks for this, and for nothing else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
}

/// RFC 9396 §5: an unknown member is refused, since it may be a limit that we would not keep.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "L: Deserialize<'de> + Default")]
struct Entry<L> {
    #[serde(rename = "type")]
    _kind: String,
    actions: Vec<String>,
    identifier: Option<String>,
    #[serde(default, deserialize_with = "crate::json::object")]
    limits: L,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpendingLimit {
    max_total_clp: Option<u64>,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Code::InvalidAuthorizationDetails.because(cause.to_string())
}

impl Details {
    pub fn parse(config: &Config, text: &str) -> Result<Self> {
        let entries: Vec<Value> = serde_json::from_slice(text.as_bytes()).map_err(|error| {
            refusal(format!("authorization_details must be a JSON array: {error}"))
        })?;
        if entries.is_empty() {
            return Err(refusal("authorization_details asks for nothing"));
        }
        let mut details = Self::default();
        for (index, entry) in entries.iter().enumerate() {
            details.add(config, entry).map_err(|error| {
                refusal(format!("authorization_details[{index}]: {}", error.description))
            })?;
        }
        Ok(details)
    }

    fn add(&mut self, config: &Config, entry: &Value) -> Result<()> {
        match entry.get("type").and_then(Value::as_str) {
            Some(CAPABILITY_TYPE) => self.add_capability(config, convert(entry).map_err(refusal)?),
            Some(RELATIONSHIP_TYPE) => {
                self.add_relationship(config, convert(entry).map_err(refusal)?)
            }
            _ => Err(refusal("its type is not among authorization_details_types_supported")),
        }
    }

    fn add_relationship(&mut self, config: &Config, entry: Entry<SomeLimits>) -> Result<()> {
        if self.relationship.is_some() {
            return Err(refusal("a request asks for one relationship at most"));
        }
        if entry.identifier.is_some_and(|identifier| identifier != "relationship") {
            return Err(refusal(r#"a relationship's identifier is "relationship""#));
        }
        self.relationship = Some(Terms::asked(config, &entry.actions, entry.limits)?);
        Ok(())
    }

    fn add_capability(&mut self, config: &Config, entry: Entry<SpendingLimit>) -> Result<()> {
        if entry.actions.is_empty() {
            return Err(refusal("a capability entry needs at least one action"));
        }
        if let Some(unknown) =
            entry.actions.iter().find(|action| config.capability(action).is_none())
        {
            return Err(refusal(format!("{unknown} is not a published capability")));
        }
        let identifier = entry.identifier.unwrap_or_default();
        crate::error::require_text("identifier", &identifier, MAX_IDENTIFIER_CHARS)?;
        self.capabilities.push(CapabilityEntry {
            actions: distinct(&entry.actions),
            identifier,
            max_total_clp: entry.limits.max_total_clp,
        });
        if self.capability_lines().count() > MAX_CAPABILITIES {
            return Err(refusal(format!(
                "a request asks for {MAX_CAPABILITIES} capabilities at most"
            )));
        }
        Ok(())
    }

    /// The part of the request that the company still publishes.
    pub(crate) fn within(&self, config: &Config) -> Self {
        let mut capabilities = self.capabilities.clone();
        for entry in &mut capabilities {
            entry.actions.retain(|id| config.capability(id).is_some());
        }
        capabilities.retain(|entry| !entry.actions.is_empty());
        Self {
            capabilities,
            relationship: self.relationship.as_ref().and_then(|terms| terms.within(config)),
            scope: self.scope.clone().filter(|_| config.poppy.enabled),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn profile(&self) -> Profile {
        if self.scope.is_some() { Profile::Poppy } else { Profile::Native }
    }

    /// Each capability with its entry: what the person sees as one line.
    pub fn capability_lines(&self) -> impl Iterator<Item = (&str, &CapabilityEntry)> {
        self.capabilities
            .iter()
            .flat_map(|entry| entry.actions.iter().map(move |action| (action.as_str(), entry)))
    }
}
