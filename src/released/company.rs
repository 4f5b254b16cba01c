//! What version 0.1 published in `company`, and is now elsewhere.

pub use crate::config::path;
