//! What Party objects hold about a customer.
//!
//! A customer's parties are those that redeemed or used its delegations. So a record that names a customer
//! must delete itself within `retention_seconds` of the last call that a delegation made on it. Its kind
//! implements `Personal`, and is listed in `SECTIONS` and in [`EraseFromParty`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::export::{Section, section};
use super::personal::Personal;
use crate::error::Result;
use crate::negotiation::held::Held;
use crate::oauth::token::refuse_tokens_of;
use crate::poppy::conversation::{Conversation, Event};
use crate::relationship::delegation::Delegation;
use crate::seal::{Address, Party};
use crate::store::{Expiring, Tx, UseCase};

pub(super) const SECTIONS: &[Section] =
    &[section::<Expiring<Held>>, section::<Expiring<Conversation>>, section::<Expiring<Event>>];

/// By Party object, the keys of the delegations that it redeemed.
pub type Parties = BTreeMap<Address, Vec<String>>;

pub(super) fn parties(tx: &mut Tx) -> Result<Parties> {
    let mut parties = Parties::new();
    tx.for_each(|tx, _, delegation: Delegation| {
        for sub in delegation.subs() {
            let party = Party { client_id: delegation.client_id.clone(), sub: sub.clone() };
            let grants = parties.entry(tx.company.secrets.sealer.party_address(&party));
            grants.or_default().push(delegation.key.clone());
        }
        Ok(())
    })?;
    Ok(parties)
}

/// Runs in the Customer object. The output is its party after this one, or its first.
#[derive(Serialize, Deserialize)]
pub struct NextParty(pub Option<Address>);

impl UseCase for NextParty {
    type Output = Option<Address>;

    fn run(self, tx: &mut Tx) -> Result<Option<Address>> {
        Ok(PartiesAfter(self.0).run(tx)?.into_iter().next())
    }
}

/// Runs in the Customer object. The output is its parties after this one, or all, in order.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct PartiesAfter(pub Option<Address>);

impl UseCase for PartiesAfter {
    type Output = Vec<Address>;

    fn run(self, tx: &mut Tx) -> Result<Vec<Address>> {
        Ok(parties(tx)?.into_keys().filter(|party| Some(party) > self.0.as_ref()).collect())
    }
}

/// Runs in the Party object. What it holds about other customers stays.
#[derive(Serialize, Deserialize)]
pub struct EraseFromParty {
    pub customer: Address,
    pub grants: Vec<String>,
}

impl UseCase for EraseFromParty {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        // A call that was admitted just before the erasure may still be on its way here.
        self.grants.iter().try_for_each(|grant| refuse_tokens_of(tx, grant))?;
        erase::<Expiring<Conversation>>(tx, &self.customer)?;
        erase::<Expiring<Event>>(tx, &self.customer)?;
        erase::<Expiring<Held>>(tx, &self.customer)
    }
}

fn erase<R: Personal>(tx: &mut Tx, customer: &Address) -> Result<()> {
    tx.for_each(
        |tx, key, record: R| if record.is_about(customer) { tx.delete::<R>(key) } else { Ok(()) },
    )
}
