//! What version 0.1 published in `agent::inbox` under another name.

#[deprecated = "renamed to TakeMessage"]
pub type Admit = crate::agent::inbox::TakeMessage;
