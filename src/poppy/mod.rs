//! The relationship inside a Poppy 1.0 conversation (R12 to R16), for agents that have no inbox.
//!
//! Conversations live in the Party object, and authority in the Customer's. An [`errand`] takes what the
//! agent said to the Customer, and [`append`] brings the company's messages the other way.

pub mod append;
pub mod conversation;
pub mod discovery;
pub mod errand;
mod event;
pub mod message;
pub mod offer;
pub mod phrases;
pub mod post;
pub mod read;
pub mod respond;
pub mod session;
pub mod sign_in;
pub mod utterance;

/// The member of a message's `data` that holds VXP's payload.
const DATA_KEY: &str = "vxpprotocol.org/relationship";
