//! What an action was when the person allowed it. The company can change its configuration, but that
//! does not turn a notice that was allowed into a question that was not.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::config::{Action, ActionKind, Config};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Meaning {
    pub kind: ActionKind,
    capability: Option<String>,
}

/// Meanings by action id. The map is empty in a record that version 0.1 stored.
pub(crate) type Meanings = BTreeMap<String, Meaning>;

impl Meaning {
    pub fn of(action: &Action) -> Self {
        Self { kind: action.kind, capability: action.capability.clone() }
    }
}

pub(crate) fn meanings(config: &Config, action_ids: &[String]) -> Meanings {
    let actions = action_ids.iter().filter_map(|id| config.action(id));
    actions.map(|action| (action.id.clone(), Meaning::of(action))).collect()
}
