//! The rules of VXP Relationship (draft 0.1).
//!
//! This crate does no I/O and reads no clock. A use case takes a [`store::Tx`], which holds the time,
//! randomness and one object's records, and returns what to do next: sign, post, or nothing. The only
//! awaits are those of the signature back ends in [`jose`].

pub mod agent;
pub mod agreement;
pub mod clock;
pub mod consent;
pub mod jose;
pub mod json;
pub mod overview;
pub mod proof;
pub mod relationship;
mod released;
mod text;
pub mod verify;

#[cfg(feature = "company")]
#[doc(hidden)]
pub mod admin;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod audit;
#[cfg(feature = "company")]
pub mod backend;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod batch;
#[cfg(feature = "company")]
pub mod company;
#[cfg(feature = "company")]
pub mod config;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod context;
#[cfg(feature = "company")]
pub mod customer;
#[cfg(feature = "company")]
pub mod discovery;
#[cfg(feature = "company")]
pub mod doctor;
#[cfg(feature = "company")]
pub mod error;
#[cfg(feature = "company")]
pub mod guard;
#[cfg(feature = "company")]
pub mod idempotency;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod identity;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod index;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod journal;
#[cfg(feature = "company")]
pub mod lifecycle;
#[cfg(feature = "company")]
pub mod negotiation;
#[cfg(feature = "company")]
pub mod oauth;
#[cfg(feature = "company")]
pub mod operation;
#[cfg(feature = "company")]
pub mod outbox;
#[cfg(feature = "company")]
pub mod poppy;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod restore;
#[cfg(feature = "company")]
pub mod retry;
#[cfg(feature = "company")]
pub mod seal;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod shape;
#[cfg(feature = "company")]
pub mod store;
#[cfg(feature = "company")]
pub mod unicode;
#[cfg(feature = "company")]
pub mod url_guard;
#[cfg(feature = "company")]
pub mod wake;

#[cfg(test)]
#[cfg(feature = "company")]
mod testing;
#[cfg(test)]
#[cfg(feature = "company")]
mod tests;
