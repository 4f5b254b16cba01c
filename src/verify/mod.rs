//! What an agent checks before it believes a signed message.
//!
//! Trust starts at an [`Anchor`] that the caller names, never at what a message claims. The anchor's
//! [`Documents`] lead to the company's [`RelationshipKeys`], and a [`Check`] judges messages by them.

mod anchor;
mod check;
pub(crate) mod compare;
mod documents;
mod fault;
mod host_name;
mod keys;
mod parsed_url;

pub use anchor::{Anchor, Metadata};
pub use check::{Audience, Check, Valid, read_header};
pub use compare::{ExpectedAnswer, HeldAgreement};
pub use documents::{Defect, Documents, Unanchored};
pub use fault::{Fault, Reason};
pub(crate) use host_name::is_public_name;
pub use keys::RelationshipKeys;
pub use parsed_url::ParsedUrl;

#[cfg(test)]
mod tests;

pub use crate::released::verify::*;
