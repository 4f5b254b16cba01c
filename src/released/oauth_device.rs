//! What version 0.1 published in `oauth::device`, and is now elsewhere.

pub use crate::consent::device::ask;
pub use crate::consent::device::ask_to_sign_in;
pub use crate::consent::device::response;
