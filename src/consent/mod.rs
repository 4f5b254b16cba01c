//! What the person is shown, and what they decide.

#[cfg(feature = "company")]
pub mod compose;
pub mod form;
#[cfg(feature = "company")]
pub mod language;
pub mod render;
#[cfg(feature = "company")]
pub mod request;
pub mod view;
#[cfg(feature = "company")]
pub mod words;
