//! What version 0.1 published in `poppy::sign_in`, and is now elsewhere.

pub use crate::oauth::sign_in::SignInToken;
pub use crate::oauth::sign_in::challenge;
pub use crate::oauth::sign_in::presented_token;
pub use crate::oauth::sign_in::require_scope;
