//! A relationship allows an action only while it means what it meant when the person allowed it.

use super::record::Relationship;
use crate::config::{Action, ActionKind, Config};
use crate::error::{Code, Result};

impl Relationship {
    /// Whether the person allowed the action that the configuration now has under this id.
    pub(crate) fn allows_now(&self, config: &Config, action_id: &str) -> bool {
        let is_unchanged = |action: &Action| {
            self.meanings.get(action_id).is_none_or(|allowed| allowed.covers(action))
        };
        self.allows(action_id) && config.action(action_id).is_some_and(is_unchanged)
    }

    /// R6: a request brings its own options only if the person was told that the choices vary.
    pub(crate) fn require_open_options(&self, action_id: &str) -> Result<()> {
        if self.meanings.get(action_id).is_some_and(|it| it.open_options) {
            return Ok(());
        }
        Err(Code::ActionNotAuthorized
            .because(format!("the person allowed {action_id} only with its configured options")))
    }

    /// R6: the refusal of an action whose id was allowed, and whose meaning was not.
    pub(crate) fn require_unchanged(&self, action: &Action) -> Result<()> {
        let changed = self.meanings.get(&action.id).filter(|it| !it.covers(action));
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
}
