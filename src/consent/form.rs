//! From the consent form's fields to the person's answer, for the hosted page and the element alike.

use serde::{Deserialize, Serialize};

use super::view::{Choice, Prompt, Relationship};

/// A form's names and values, in order.
#[derive(Clone, Debug, Default)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The fields that hold how much the person allows, without their decision.
    #[doc(hidden)]
    pub fn choices(&self) -> Self {
        let names = ["relationship", "action", "max_per_day", "duration_seconds"];
        Self(self.0.iter().filter(|(name, _)| names.contains(&name.as_str())).cloned().collect())
    }

    /// Whether the person kept this action. A form that offered no choice has no `action` field, and
    /// keeps them all.
    pub(super) fn keeps_action(&self, id: &str) -> bool {
        self.get("action").is_none()
            || self.0.iter().any(|(name, value)| name == "action" && value == id)
    }
}

/// The person's part of a decision. Whoever authenticated them adds the customer and the evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsentChoice {
    pub approved: bool,
    pub relationship: Allowed,
    pub view_id: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Allowed {
    AsAsked(bool),
    Less { actions: Vec<String>, limits: ChosenLimits },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChosenLimits {
    pub max_per_day: u64,
    pub duration_seconds: u64,
}

impl ConsentChoice {
    /// The error is the sentence that tells the person what is missing.
    pub fn read<'a>(prompt: &'a Prompt, fields: &Fields) -> Result<Self, &'a str> {
        let (approved, view_id) = match (fields.get("decision"), fields.get("view_id")) {
            (Some("approve"), Some(view_id)) => (true, view_id),
            (Some("deny"), Some(view_id)) => (false, view_id),
            _ => return Err(&prompt.unsent),
        };
        let checked = fields.get("relationship") == Some("on");
        let relationship = match &prompt.relationship {
            Some(asked) if approved && checked => allowed(asked, fields)?,
            // Refuse an approval that would grant nothing, since the person would believe that they had
            // said yes.
            Some(asked) if approved && prompt.capabilities.is_none() => {
                return Err(&asked.unchecked);
            }
            _ => Allowed::AsAsked(false),
        };
        Ok(Self { approved, relationship, view_id: view_id.to_owned() })
    }
}

fn allowed<'a>(asked: &'a Relationship, fields: &Fields) -> Result<Allowed, &'a str> {
    let ids = asked.actions.options.iter().map(|action| &action.value);
    let actions: Vec<_> = ids.filter(|id| fields.keeps_action(id)).cloned().collect();
    if actions.is_empty() {
        return Err(&asked.no_actions);
    }
    let asked_limits = limits(asked, &Fields::default());
    let limits = limits(asked, fields);
    if actions.len() == asked.actions.options.len() && limits == asked_limits {
        return Ok(Allowed::AsAsked(true));
    }
    Ok(Allowed::Less { actions, limits })
}

/// Reads the chosen limits. A value that is not a number becomes 0, which `Terms::narrowed` refuses.
fn limits(asked: &Relationship, fields: &Fields) -> ChosenLimits {
    let chosen = |name, choice: &Choice| {
        let value = fields.get(name).or(choice.options.first().map(|it| it.value.as_str()));
        value.and_then(|value| value.parse().ok()).unwrap_or(0)
    };
    ChosenLimits {
        max_per_day: chosen("max_per_day", &asked.max_per_day),
        duration_seconds: chosen("duration_seconds", &asked.duration_seconds),
    }
}

pub use crate::released::consent_form::*;
