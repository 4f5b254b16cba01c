//! Public items that have moved or been retired, kept for programs written against a release.

pub(crate) mod json;
