//! The paths and names that version 0.1 published and that have since changed, one file for each module.
//!
//! That module re-exports its file whole. Nothing else may use these: `scripts/check-layers.ts` sees to it.

pub mod agent_inbox;
#[cfg(feature = "company")]
pub mod backend_events;
#[cfg(feature = "company")]
pub mod company;
#[cfg(feature = "company")]
pub mod consent;
#[cfg(feature = "company")]
pub mod consent_decision;
pub mod consent_form;
#[cfg(feature = "company")]
pub mod doctor;
pub mod json;
#[cfg(feature = "company")]
pub mod oauth;
#[cfg(feature = "company")]
pub mod oauth_device;
#[cfg(feature = "company")]
pub mod oauth_token;
#[cfg(feature = "company")]
pub mod operation;
#[cfg(feature = "company")]
pub mod operation_quote;
#[cfg(feature = "company")]
pub mod poppy_append;
#[cfg(feature = "company")]
pub mod poppy_discovery;
#[cfg(feature = "company")]
pub mod poppy_session;
#[cfg(feature = "company")]
pub mod poppy_sign_in;
#[cfg(feature = "company")]
pub mod poppy_utterance;
pub mod relationship;
#[cfg(feature = "company")]
mod sending;
#[cfg(feature = "company")]
pub mod store;
#[cfg(feature = "company")]
mod tokens;
pub mod verify;
#[cfg(feature = "company")]
mod views;
