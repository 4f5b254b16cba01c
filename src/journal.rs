//! What a restored backup must not undo. On a company's own server, each such change also goes to a
//! journal outside the data. Its entry is stored with the change, and stays until the journal has it.

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::error::Result;
use crate::relationship::revocation::Revoker;
use crate::seal::{Address, Place};
use crate::store::{Record, Tx, UseCase};

/// A line of the journal, which later releases must still read. It outlives an erasure, so it names a
/// customer only by their address, which is a keyed hash.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum JournalEntry {
    RelationshipRevoked { place: Place, by: Revoker },
    DelegationRevoked { place: Place, by: Revoker },
    ExecutionOrdered { place: Place, not_after: Instant },
    CustomerErased { address: Address, at: Instant },
    KeyRevoked { key_id: String },
}

impl JournalEntry {
    pub(crate) fn record(self, tx: &mut Tx) -> Result<()> {
        if !tx.context.as_ref().is_some_and(|context| context.keeps_journal) {
            return Ok(());
        }
        let key = tx.new_key();
        tx.put(&key.clone(), &Unwritten { key, entry: self })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Unwritten {
    key: String,
    pub entry: JournalEntry,
}

impl Record for Unwritten {
    const KIND: &'static str = "journal";
}

/// The output is the entries that the journal may lack, oldest first.
pub struct ListUnwritten;

impl UseCase for ListUnwritten {
    type Output = Vec<Unwritten>;

    fn run(self, tx: &mut Tx) -> Result<Vec<Unwritten>> {
        Ok(tx.all("")?.into_iter().rev().collect())
    }
}

/// The journal has these entries.
pub struct NoteWritten(pub Vec<Unwritten>);

impl UseCase for NoteWritten {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        self.0.iter().try_for_each(|written| tx.delete::<Unwritten>(&written.key))
    }
}
