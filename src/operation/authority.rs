//! O2: how much a delegation allows, and how to name what it lacks.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::quote::Subject;
use super::spending::spent;
use crate::clock::Instant;
use crate::config::{Config, path};
use crate::consent::decision::Decision;
use crate::error::{Code, Error, Result};
use crate::oauth::details::CapabilityEntry;
use crate::relationship::delegation::Delegation;
use crate::store::Tx;

/// What is left to spend under a capability. A budget that allows more compares as greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Budget {
    UpTo(u64),
    Unlimited,
}

impl Budget {
    /// The budget for this subject. It is `None` unless the delegation has this capability over this
    /// resource.
    pub(crate) fn of(
        tx: &mut Tx,
        delegation: &Delegation,
        subject: &Subject,
    ) -> Result<Option<Self>> {
        let decision = Decision::load(tx, &delegation.key)?;
        let capability = tx.company.config.capability(&subject.capability);
        if capability.is_some_and(|it| decision.allowed_less_than(it)) {
            return Ok(None);
        }
        let mut widest = None;
        for entry in delegation.entries_for(&subject.capability, &subject.identifier, tx.now) {
            widest = widest.max(Some(match entry.max_total_clp {
                Some(cap) => Self::UpTo(cap.saturating_sub(spent(tx, delegation, entry)?)),
                None => Self::Unlimited,
            }));
        }
        Ok(widest)
    }

    /// An unknown total fits no cap.
    pub(crate) fn covers(self, total: Option<u64>) -> bool {
        self >= total.map_or(Self::Unlimited, Self::UpTo)
    }
}

/// The entry with the highest cap. It is `None` unless the delegation has this capability over this
/// resource only under a cap.
pub(super) fn widest_cap(delegation: &Delegation, subject: &Subject, now: Instant) -> Option<u64> {
    let entries = delegation.entries_for(&subject.capability, &subject.identifier, now);
    let caps: Option<Vec<u64>> = entries.map(|entry| entry.max_total_clp).collect();
    caps?.into_iter().max()
}

/// The entry to ask for. `total` is known once a quote has exceeded a cap.
pub(crate) fn entry(capability: &str, identifier: &str, total: Option<u64>) -> CapabilityEntry {
    CapabilityEntry {
        actions: vec![capability.into()],
        identifier: identifier.into(),
        max_total_clp: total,
    }
}

/// The refusal that names the missing entry, or else the missing delegation, and says where to ask for
/// it.
pub(crate) fn authorization_required(config: &Config, missing: Option<&CapabilityEntry>) -> Error {
    let error = Code::AuthorizationRequired
        .because("the token's delegation does not allow this")
        .with("device_authorization_endpoint", config.url(path::DEVICE))
        .with("resource", config.url(path::ENDPOINT));
    match missing {
        Some(entry) => error.with("authorization_details", json!([entry.to_json()])),
        None => error,
    }
}
