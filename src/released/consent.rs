//! What version 0.1 published in `consent`, and is now elsewhere.

pub mod language {
    pub use crate::config::language::{check, negotiate, offered};
    pub use crate::consent::words::Intl;
}
