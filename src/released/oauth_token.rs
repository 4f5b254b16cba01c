//! What version 0.1 published in `oauth::token`, and is now elsewhere.

pub use crate::lifecycle::surrender::Surrender;
pub use crate::seal::Party;
