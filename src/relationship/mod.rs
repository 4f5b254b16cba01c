//! The authority that a customer has given: delegations, relationships, and the R6 gate.

#[cfg(feature = "company")]
pub(crate) mod actor;
#[cfg(feature = "company")]
pub mod delegation;
#[cfg(feature = "company")]
pub(crate) mod expiry;
#[cfg(feature = "company")]
pub mod gate;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod hint;
#[cfg(feature = "company")]
mod meaning;
#[cfg(feature = "company")]
pub mod record;
#[cfg(feature = "company")]
mod reserve;
#[cfg(feature = "company")]
pub mod revocation;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod shapes;

pub use crate::released::relationship::*;
