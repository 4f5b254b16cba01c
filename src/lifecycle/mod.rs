//! How authority starts and ends. An end also stops every message and operation that is under way.

pub mod approve;
pub mod redeem;
mod replace;
pub mod revoke;
#[doc(hidden)]
pub mod stop;
pub mod surrender;
pub(crate) mod sweep;
