//! What the person is shown, and what they decide.

#[cfg(feature = "company")]
pub mod request;
