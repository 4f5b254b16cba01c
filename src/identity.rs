//! The sealing key, the jurisdiction and the issuer that the stored data was made under, and whether
//! they have changed.
//!
//! Under another key or jurisdiction every customer's address leads to an empty object, so a revocation
//! or an erasure would succeed and do nothing. The record lives in an object that depends on neither.

use serde::{Deserialize, Serialize};

use crate::company::Company;
use crate::config::Jurisdiction;
use crate::consent::decision::Decision;
use crate::error::{Code, Error, Result};
use crate::store::{Record, Tx, UseCase};

const RECORD_KEY: &str = "deployment";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// A keyed hash of a constant, which tells nothing of the key.
    key_fingerprint: String,
    issuer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    jurisdiction: Option<Jurisdiction>,
}

impl Record for Identity {
    const KIND: &'static str = "identity";
}

impl Identity {
    pub fn of(company: &Company) -> Self {
        Self {
            key_fingerprint: company.secrets.sealer.hash("fingerprint", &[]),
            issuer: company.config.issuer.clone(),
            jurisdiction: company.config.jurisdiction,
        }
    }

    pub fn require_same_objects(&self, recorded: &Self) -> Result<()> {
        if self.jurisdiction != recorded.jurisdiction {
            return Err(jurisdiction_changed(recorded.jurisdiction));
        }
        if self.key_fingerprint == recorded.key_fingerprint {
            return Ok(());
        }
        Err(Code::TemporarilyUnavailable.because(
            "VXP_SEALING_KEY is not the key that this deployment's data was stored under; \
             put that key back",
        ))
    }

    /// A warning, if the issuer is not the recorded one.
    pub fn issuer_change_from(&self, recorded: &Self) -> Option<String> {
        let (old, new) = (&recorded.issuer, &self.issuer);
        (old != new).then(|| {
            format!("the issuer has changed from {old} to {new}, and earlier agreements name the old one")
        })
    }
}

pub fn jurisdiction_changed(recorded: Option<Jurisdiction>) -> Error {
    let mend = match recorded {
        Some(recorded) => format!("set it to \"{}\" again", recorded.name()),
        None => "remove it from the configuration".into(),
    };
    Code::TemporarilyUnavailable.because(format!(
        "jurisdiction is not the one that this deployment's data was stored under; {mend}"
    ))
}

#[derive(Serialize, Deserialize)]
pub struct HoldsRecords;

impl UseCase for HoldsRecords {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        Ok(!tx.is_empty()?)
    }
}

/// The output is `None` until the deployment has had a customer.
#[derive(Serialize, Deserialize)]
pub struct ReadIdentity;

impl UseCase for ReadIdentity {
    type Output = Option<Identity>;

    fn run(self, tx: &mut Tx) -> Result<Option<Identity>> {
        tx.get(RECORD_KEY)
    }
}

/// Whether this object has a customer's data. The record that an erasure leaves does not count, since
/// any key can leave one.
pub struct HoldsCustomer;

impl UseCase for HoldsCustomer {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        tx.has_any::<Decision>("")
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Change {
    SealingKey,
    Issuer,
}

/// Records the first identity whole. After that, it records only a change that the operator accepts.
#[derive(Serialize, Deserialize)]
pub struct RecordIdentity {
    /// The caller's identity, since the object may run with other secrets during a deploy.
    pub current: Identity,
    pub accepted: Option<Change>,
}

impl UseCase for RecordIdentity {
    type Output = Identity;

    fn run(self, tx: &mut Tx) -> Result<Identity> {
        let Self { current, accepted } = self;
        let mut recorded = tx.get(RECORD_KEY)?.unwrap_or_else(|| current.clone());
        match accepted {
            Some(Change::SealingKey) => recorded.key_fingerprint = current.key_fingerprint,
            Some(Change::Issuer) => recorded.issuer = current.issuer,
            None => {}
        }
        tx.put(RECORD_KEY, &recorded)?;
        Ok(recorded)
    }
}
