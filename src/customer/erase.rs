//! Erasure. One transaction ends all authority and empties the Customer object; its parties follow.

use crate::audit::AuditAction;
use crate::index::feed::Surviving;
use serde::{Deserialize, Serialize};

use super::party::{Parties, parties};
use super::shapes::OperationUnsettled;
use crate::error::{Code, Result};
use crate::guard::Spent;
use crate::lifecycle::stop::Stop;
use crate::oauth::token::refuse_tokens_of;
use crate::operation::record::{Operation, executing};
use crate::store::{Record, Tx, UseCase};

/// The object has one list.
const KEY: &str = "";

/// The parties that have yet to confirm, so that an erasure that was cut short can be repeated.
#[derive(Serialize, Deserialize)]
struct Unconfirmed(Parties);

impl Record for Unconfirmed {
    const KIND: &'static str = "erasure";
}

/// Erases the customer. It sends no event, because an event would be one more record of them.
#[derive(Serialize, Deserialize)]
pub struct Erase;

impl UseCase for Erase {
    /// Run `EraseFromParty` in each, then [`ConfirmErasure`].
    type Output = Parties;

    fn run(self, tx: &mut Tx) -> Result<Parties> {
        // Refuse while an operation is executing: only its record can tell whether the change was made
        // (O7).
        if let Some(Operation { id, .. }) = executing(tx)? {
            return Err(Code::OperationUnsettled
                .because("an operation was sent for execution; erase once it has ended")
                .with_members(&OperationUnsettled { operation_id: id }));
        }
        let mut parties = parties(tx)?;
        if let Some((Unconfirmed(earlier), _)) = tx.get_expiring(KEY)? {
            for (party, grants) in earlier {
                parties.entry(party).or_default().extend(grants);
            }
        }
        let surviving = Surviving::collect(tx)?;
        tx.delete_all_but::<Spent>()?;
        surviving.restore(tx)?;
        AuditAction::CustomerErased.of(None).record(tx)?;
        Stop::Erasure.remember(tx)?;
        parties.values().flatten().try_for_each(|grant| refuse_tokens_of(tx, grant))?;
        if !parties.is_empty() {
            let until = tx.now.plus_seconds(tx.company.config.retention_seconds);
            tx.put_expiring(KEY, &Unconfirmed(parties.clone()), until)?;
        }
        Ok(parties)
    }
}

/// Records that these parties have erased the customer.
#[derive(Serialize, Deserialize)]
pub struct ConfirmErasure(pub Parties);

impl UseCase for ConfirmErasure {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        match tx.get_expiring(KEY)? {
            Some((Unconfirmed(parties), until)) if parties == self.0 => {
                tx.delete_expiring::<Unconfirmed>(KEY, until)
            }
            _ => Ok(()),
        }
    }
}
