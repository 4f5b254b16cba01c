//! What the person is shown, and what they decide.

#[cfg(feature = "company")]
pub mod compose;
#[cfg(feature = "company")]
pub mod language;
#[cfg(feature = "company")]
pub mod request;
pub mod view;
#[cfg(feature = "company")]
pub mod words;
