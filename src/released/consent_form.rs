//! What version 0.1 published in `consent::form` under another name.

#[deprecated = "renamed to ConsentChoice"]
pub type Answer = crate::consent::form::ConsentChoice;
