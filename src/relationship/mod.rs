//! The relationship itself: its terms, the R6 gate, and what is signed under it.

pub mod claims;

#[cfg(feature = "company")]
pub mod terms;
