//! What version 0.1 published in `consent::decision`, and is now elsewhere.

pub use crate::lifecycle::approve::RecordDecision;
