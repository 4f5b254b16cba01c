//! One deployment: its configuration and its secrets.

use crate::config::{Config, Secrets};

pub struct Company {
    pub config: Config,
    pub secrets: Secrets,
}

pub const MAX_CUSTOMER_ID_CHARS: usize = 128;

pub fn require_customer_id(field: &str, customer_id: &str) -> crate::error::Result<()> {
    crate::error::require_text(field, customer_id, MAX_CUSTOMER_ID_CHARS)
}

pub use crate::released::company::*;
