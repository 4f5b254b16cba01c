//! The company's controls, as a use case consults them.

use super::Tx;
use crate::context::Controls;
use crate::error::Result;

impl Tx<'_> {
    fn require(&self, check: impl FnOnce(&Controls) -> Result<()>) -> Result<()> {
        let Some(context) = &self.context else { return Ok(()) };
        check(context.controls.as_deref().ok_or_else(Controls::unreadable)?)
    }

    /// Refuses during a pause, and while it is not known whether there is one.
    pub(crate) fn require_running(&self) -> Result<()> {
        self.require(Controls::require_running)
    }

    pub(crate) fn require_admitted(&self, client_id: &str) -> Result<()> {
        self.require(|controls| controls.require_admitted(&self.company.config, client_id))
    }
}
