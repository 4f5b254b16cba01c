//! What version 0.1 published in `poppy::session`, and is now elsewhere.

pub use crate::oauth::sign_in::refusal;
