//! What the outbox can tell about a relationship that version 0.1 stored.

use super::entry::{Entry, entry_prefix};
use crate::consent::decision::Decision;
use crate::consent::meaning::meanings;
use crate::error::Result;
use crate::relationship::record::Relationship;
use crate::store::{PageRequest, Tx};

impl Relationship {
    /// Fills in the meanings that version 0.1 did not store, from how each action was last sent or else
    /// from the configuration, and the language.
    pub(super) fn recover_meanings(&mut self, tx: &Tx) -> Result<()> {
        if !self.meanings.is_empty() {
            return Ok(());
        }
        self.meanings = meanings(&tx.company.config, &self.actions);
        // No consent screen of that version said that the choices vary.
        self.meanings.values_mut().for_each(|meaning| meaning.open_options = false);
        self.locale = Some(Decision::locale_of(tx, &self.key)?);
        let recent = tx.page::<Entry>(&entry_prefix(&self.key), &PageRequest::default())?;
        for entry in recent.records.iter().rev() {
            if let Some(meaning) = self.meanings.get_mut(&entry.claims.action) {
                meaning.kind = entry.kind();
            }
        }
        Ok(())
    }
}
