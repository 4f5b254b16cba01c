//! What a person has allowed and what came of it, with the means to stop it (R10).

#[cfg(feature = "company")]
pub mod compose;
#[cfg(feature = "company")]
pub mod read;
pub mod render;
pub mod view;
