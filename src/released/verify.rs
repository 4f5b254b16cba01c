//! What version 0.1 published in `verify` under another name.

#[deprecated = "renamed to ParsedUrl"]
pub type Address<'a> = crate::verify::ParsedUrl<'a>;
