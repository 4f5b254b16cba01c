//! O2: how much a delegation allows, and how to name what it lacks.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::quote::Subject;
use super::record::{Operation, Origin};
use super::state::State;
use crate::company::path;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::oauth::delegation::Delegation;
use crate::oauth::details::CapabilityEntry;
use crate::store::Tx;

/// What is left to spend under a capability. The wider one is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Budget {
    UpTo(u64),
    Unlimited,
}

impl Budget {
    /// `None` unless the delegation has this capability over this resource.
    pub(super) fn of(tx: &Tx, delegation: &Delegation, subject: &Subject) -> Result<Option<Self>> {
        let mut widest = None;
        for entry in delegation.entries_for(&subject.capability, &subject.identifier, tx.now) {
            widest = widest.max(Some(match entry.max_total_clp {
                Some(cap) => Self::UpTo(cap.saturating_sub(spent(tx, delegation, entry)?)),
                None => Self::Unlimited,
            }));
        }
        Ok(widest)
    }

    /// A total that is not a number fits no cap.
    pub(super) fn covers(self, total: Option<u64>) -> bool {
        self >= total.map_or(Self::Unlimited, Self::UpTo)
    }
}

/// The person allowed the cap in total, so all that was accepted under it counts, unless it came to nothing.
fn spent(tx: &Tx, delegation: &Delegation, entry: &CapabilityEntry) -> Result<u64> {
    let counts = |it: &&Operation| {
        matches!(it.origin, Origin::Agent { .. })
            && it.accepted_under.as_ref() == Some(&delegation.key)
            && it.subject.identifier == entry.identifier
            && entry.actions.contains(&it.subject.capability)
            && !matches!(it.state(), State::Failed | State::Cancelled)
    };
    let operations = tx.all::<Operation>("")?;
    let totals = operations.iter().filter(counts).filter_map(|it| it.total(&tx.company.config));
    Ok(totals.fold(0, u64::saturating_add))
}

impl Operation {
    pub(super) fn total(&self, config: &Config) -> Option<u64> {
        self.revision.quote.total(config, &self.subject.capability)
    }
}

/// The entry to ask for. `total` is known once a quote has exceeded a cap.
pub(super) fn entry(capability: &str, identifier: &str, total: Option<u64>) -> CapabilityEntry {
    CapabilityEntry {
        actions: vec![capability.into()],
        identifier: identifier.into(),
        max_total_clp: total,
    }
}

/// Names what is missing, an entry or else any delegation, and where to ask.
pub(super) fn authorization_required(config: &Config, missing: Option<&CapabilityEntry>) -> Error {
    let error = Code::AuthorizationRequired
        .because("the token's delegation does not allow this")
        .with("device_authorization_endpoint", config.url(path::DEVICE))
        .with("resource", config.url(path::ENDPOINT));
    match missing {
        Some(entry) => error.with("authorization_details", json!([entry.to_json()])),
        None => error,
    }
}
