//! What an action was when the person allowed it. The company can change its configuration, but that
//! does not turn a notice that was allowed into a question that was not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::outbox::{Entry, entry_prefix};
use super::record::Relationship;
use crate::config::{Action, ActionKind, Config};
use crate::error::{Code, Result};
use crate::store::{PageRequest, Tx};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Meaning {
    kind: ActionKind,
    capability: Option<String>,
}

/// By the action's id. Empty in a record that version 0.1 stored.
pub(crate) type Meanings = BTreeMap<String, Meaning>;

impl Meaning {
    fn of(action: &Action) -> Self {
        Self { kind: action.kind, capability: action.capability.clone() }
    }
}

pub(crate) fn meanings(config: &Config, action_ids: &[String]) -> Meanings {
    let actions = action_ids.iter().filter_map(|id| config.action(id));
    actions.map(|action| (action.id.clone(), Meaning::of(action))).collect()
}

impl Relationship {
    /// Whether the person allowed the action that the configuration now has under this id.
    pub(crate) fn allows_now(&self, config: &Config, action_id: &str) -> bool {
        let is_unchanged = |action: &Action| {
            self.meanings.get(action_id).is_none_or(|allowed| *allowed == Meaning::of(action))
        };
        self.allows(action_id) && config.action(action_id).is_some_and(is_unchanged)
    }

    /// R6: the refusal of an action whose id was allowed, and whose meaning was not.
    pub(super) fn require_unchanged(&self, action: &Action) -> Result<()> {
        let changed = self.meanings.get(&action.id).filter(|it| **it != Meaning::of(action));
        let Some(allowed) = changed else { return Ok(()) };
        let what = match allowed.kind {
            ActionKind::Notice => "a notice",
            ActionKind::Question => "a question",
            ActionKind::Proposal if action.kind == allowed.kind => "a proposal of another change",
            ActionKind::Proposal => "a proposal",
        };
        Err(Code::ActionNotAuthorized
            .because(format!("the person allowed {} as {what}", action.id)))
    }

    /// Version 0.1 stored no meanings. An action is then what it was last sent as, or else what it is now.
    pub(super) fn recover_meanings(&mut self, tx: &Tx) -> Result<()> {
        if !self.meanings.is_empty() {
            return Ok(());
        }
        self.meanings = meanings(&tx.company.config, &self.actions);
        let recent = tx.page::<Entry>(&entry_prefix(&self.key), &PageRequest::default())?;
        for entry in recent.records.iter().rev() {
            if let Some(meaning) = self.meanings.get_mut(&entry.claims.action) {
                meaning.kind = entry.kind();
            }
        }
        Ok(())
    }
}
