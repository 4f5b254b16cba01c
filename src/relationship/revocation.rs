//! Who ended a delegation or a relationship, and when (R10).

use serde::{Deserialize, Serialize};

use crate::clock::Instant;

/// Who revoked. It is serialized with the protocol's Spanish labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Revoker {
    #[serde(rename = "usuario")]
    Person,
    #[serde(rename = "agente")]
    Agent,
    #[serde(rename = "empresa")]
    Company,
}

impl Revoker {
    pub(crate) fn in_english(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Agent => "agent",
            Self::Company => "company",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revocation {
    pub by: Revoker,
    pub at: Instant,
}
