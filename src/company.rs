//! One deployment: its configuration, its secrets, and the paths that it publishes.

use crate::config::{Config, Secrets};

/// Paths under the issuer.
pub mod path {
    pub const APPROVAL: &str = "/approve";
    pub const CONSENT: &str = "/consent";
    pub const CONVERSATIONS: &str = "/poppy/c";
    pub const DEVICE: &str = "/oauth/device";
    pub const ENDPOINT: &str = "/vxp";
    pub const OPERATOR: &str = "/operator";
    pub const OPERATOR_KEYS: &str = "/operator/keys";
    pub const PROOF_KEYS: &str = "/keys/proof";
    pub const RELATIONSHIPS: &str = "/relationships";
    pub const RELATIONSHIP_KEYS: &str = "/keys/relationship";
    pub const REVOKE: &str = "/oauth/revoke";
    pub const TOKEN: &str = "/oauth/token";
}

pub struct Company {
    pub config: Config,
    pub secrets: Secrets,
}

pub const MAX_CUSTOMER_ID_CHARS: usize = 128;

pub fn require_customer_id(field: &str, customer_id: &str) -> crate::error::Result<()> {
    crate::error::require_text(field, customer_id, MAX_CUSTOMER_ID_CHARS)
}
