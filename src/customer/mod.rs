//! One customer's data as a whole: how long it is kept, its export and its erasure.
//!
//! A new kind of record in a Customer object is listed in [`retention`] and in [`export`]; erasure
//! takes it unasked. A new kind in a Party object is listed in [`party`].

pub mod erase;
pub mod export;
pub mod party;
mod personal;
pub(crate) mod retention;
#[doc(hidden)]
pub mod shapes;
