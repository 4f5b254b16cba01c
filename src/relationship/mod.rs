//! The relationship itself: its terms, the R6 gate, and what is signed under it.

pub mod allowance;
pub mod claims;

#[cfg(feature = "company")]
pub mod delivery;
#[cfg(feature = "company")]
pub mod gate;
#[cfg(feature = "company")]
pub mod initiate;
#[cfg(feature = "company")]
pub(crate) mod meaning;
#[cfg(feature = "company")]
pub mod outbox;
#[cfg(feature = "company")]
pub mod question;
#[cfg(feature = "company")]
pub mod record;
#[cfg(feature = "company")]
mod replace;
#[cfg(feature = "company")]
pub mod reply;
#[cfg(feature = "company")]
pub mod revoke;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod stop;
#[cfg(feature = "company")]
pub mod terms;
