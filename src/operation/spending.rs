//! O2: what was spent under a delegation's caps. An accept charges it, and an operation that fails or
//! is cancelled gives its charge back.

use serde::{Deserialize, Serialize};

use super::authority::widest_cap;
use super::quote::Subject;
use super::record::{Operation, Origin};
use super::state::State;
use super::total::Total;
use crate::error::Result;
use crate::oauth::details::CapabilityEntry;
use crate::relationship::delegation::Delegation;
use crate::store::{Record, Tx};

/// What one delegation has spent. It is stored under the delegation's key.
#[derive(Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(description = "What was spent under one delegation's caps.")
)]
pub struct Spending {
    delegation_id: String,
    spent: Vec<Sum>,
}

impl Record for Spending {
    const KIND: &'static str = "spending";
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
struct Sum {
    capability: String,
    identifier: String,
    total_clp: u64,
}

impl Sum {
    fn is_for(&self, subject: &Subject) -> bool {
        self.capability == subject.capability && self.identifier == subject.identifier
    }
}

/// Marks an object whose operations from release 0.1.0, which stored no charges, have been charged.
#[derive(Serialize, Deserialize)]
pub(crate) struct CaughtUp(bool);

impl Record for CaughtUp {
    const KIND: &'static str = "spending_caught_up";
}

/// Charges the operations of release 0.1.0. It reads every operation, but only once in an object's
/// life.
fn catch_up(tx: &mut Tx) -> Result<()> {
    if tx.has_any::<CaughtUp>("")? {
        return Ok(());
    }
    tx.for_each(|tx, _, mut operation: Operation| {
        let Some((delegation, amount)) = operation.missing_charge(tx)? else { return Ok(()) };
        operation.charge(tx, &delegation, amount)?;
        operation.save(tx)
    })?;
    tx.put("", &CaughtUp(true))
}

/// The person allowed the cap in total, so the sums of all of the entry's capabilities count.
pub(super) fn spent(tx: &mut Tx, delegation: &Delegation, entry: &CapabilityEntry) -> Result<u64> {
    catch_up(tx)?;
    let sums = tx.get::<Spending>(&delegation.key)?.map(|it| it.spent).unwrap_or_default();
    let counts =
        |sum: &&Sum| sum.identifier == entry.identifier && entry.actions.contains(&sum.capability);
    Ok(sums.iter().filter(counts).map(|sum| sum.total_clp).fold(0, u64::saturating_add))
}

impl Operation {
    /// Charges `amount` to the delegation. The caller must save the operation.
    pub(crate) fn charge(&mut self, tx: &mut Tx, under: &Delegation, amount: u64) -> Result<()> {
        let mut spending = tx
            .get(&under.key)?
            .unwrap_or_else(|| Spending { delegation_id: under.id.clone(), spent: Vec::new() });
        match spending.spent.iter_mut().find(|sum| sum.is_for(&self.subject)) {
            Some(sum) => sum.total_clp = sum.total_clp.saturating_add(amount),
            None => spending.spent.push(Sum {
                capability: self.subject.capability.clone(),
                identifier: self.subject.identifier.clone(),
                total_clp: amount,
            }),
        }
        self.charged = Some(amount);
        tx.put(&under.key, &spending)
    }

    pub(super) fn refund(&mut self, tx: &mut Tx) -> Result<()> {
        let (Some(amount), Some(key)) = (self.charged.take(), &self.accepted_under) else {
            return Ok(());
        };
        let Some(mut spending) = tx.get::<Spending>(key)? else { return Ok(()) };
        if let Some(sum) = spending.spent.iter_mut().find(|sum| sum.is_for(&self.subject)) {
            sum.total_clp = sum.total_clp.saturating_sub(amount);
        }
        tx.put(key, &spending)
    }

    /// What an operation from release 0.1.0 spent under a cap that is still in force, until it is charged.
    pub(crate) fn missing_charge(&self, tx: &Tx) -> Result<Option<(Delegation, u64)>> {
        let counts_against_caps = match self.origin {
            Origin::Agent { .. } => true,
            Origin::Company { .. } => false,
        };
        let is_owed = counts_against_caps
            && self.charged.is_none()
            && !matches!(self.state(), State::Failed | State::Cancelled);
        let Some(key) = self.accepted_under.as_ref().filter(|_| is_owed) else { return Ok(None) };
        let Some(delegation) = tx.get::<Delegation>(key)? else { return Ok(None) };
        let Some(cap) = widest_cap(&delegation, &self.subject, tx.now) else { return Ok(None) };
        let amount = match self.total(&tx.company.config) {
            Total::Pesos(amount) => amount,
            Total::Absent => 0,
            // An unclear total counts as the whole cap, so that the person must be asked again.
            Total::Unclear => cap,
        };
        Ok(Some((delegation, amount)))
    }
}
