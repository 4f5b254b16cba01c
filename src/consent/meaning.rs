//! What an action was when the person allowed it. The company can change its configuration, but that
//! does not turn a notice that was allowed into a question that was not.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::config::{Action, ActionKind, Config};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Meaning {
    pub kind: ActionKind,
    capability: Option<String>,
    /// Whether the consent screen said that the choices vary.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open_options: bool,
}

/// Meanings by action id. The map is empty in a record that version 0.1 stored.
pub(crate) type Meanings = BTreeMap<String, Meaning>;

impl Meaning {
    pub fn of(action: &Action) -> Self {
        Self {
            kind: action.kind,
            capability: action.capability.clone(),
            open_options: action.open_options,
        }
    }

    /// An action that has since opened its options can still be sent with its configured ones.
    pub fn covers(&self, action: &Action) -> bool {
        self.kind == action.kind && self.capability == action.capability
    }
}

pub(crate) fn meanings(config: &Config, action_ids: &[String]) -> Meanings {
    let actions = action_ids.iter().filter_map(|id| config.action(id));
    actions.map(|action| (action.id.clone(), Meaning::of(action))).collect()
}
