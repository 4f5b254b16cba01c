//! What the company sends under a relationship: its admission, its delivery, and the agent's reply.

pub mod announcement;
pub mod append;
mod body;
mod cancel;
pub mod delivery;
pub mod entry;
pub mod initiate;
pub mod payload;
pub mod question;
mod recover;
pub mod reply;
#[doc(hidden)]
pub mod retry;
#[doc(hidden)]
pub mod shapes;
pub(crate) mod wording;
