//! What the person is shown, and what they decide.

#[cfg(feature = "company")]
#[doc(hidden)]
pub mod calls;
#[cfg(feature = "company")]
pub mod compose;
#[cfg(feature = "company")]
pub mod contact;
#[cfg(feature = "company")]
pub mod decision;
#[cfg(feature = "company")]
pub mod device;
#[doc(hidden)]
pub mod direction;
pub mod form;
#[cfg(feature = "company")]
pub(crate) mod meaning;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod one_time_code;
#[cfg(feature = "company")]
pub mod pending;
pub mod render;
#[cfg(feature = "company")]
pub mod request;
#[cfg(feature = "company")]
#[doc(hidden)]
pub mod shapes;
#[cfg(feature = "company")]
pub mod sign_in;
pub mod view;
#[cfg(feature = "company")]
pub mod words;

#[cfg(feature = "company")]
pub use crate::released::consent::*;

#[cfg(test)]
#[cfg(feature = "company")]
mod tests;
