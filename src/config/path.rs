//! Paths under the issuer.

pub const APPROVAL: &str = "/approve";
pub const CONNECT: &str = "/connect";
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
