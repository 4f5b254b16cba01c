//! What version 0.1 published in `doctor` under another name.

#[deprecated = "renamed to ServerResponse"]
pub type Answer = crate::doctor::ServerResponse;
