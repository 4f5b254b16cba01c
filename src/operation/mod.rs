//! Operations (R8, R9, O1 to O7): quoted terms, one execution, and a read-back.

pub mod authority;
#[doc(hidden)]
pub mod calls;
pub mod execute;
mod message;
pub(crate) mod open;
pub mod proof;
pub mod quote;
pub mod record;
#[doc(hidden)]
pub mod shapes;
pub(crate) mod spending;
pub mod staff;
pub mod state;
pub(crate) mod total;
mod view;

/// An HTTP status and its body. Some refusals change the operation, so they cannot be errors.
pub type StatusAndBody = (u16, serde_json::Value);

pub use crate::released::operation::*;
