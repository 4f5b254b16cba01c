//! The authorization server: who the agent is, what it asks for, and its tokens.

pub mod assertion;
pub mod client;
pub mod client_cache;
pub mod delegation;
pub mod details;
pub mod device;
pub mod dpop;
pub mod form;
pub mod token;

pub mod grant {
    pub const DEVICE_CODE: &str = "urn:ietf:params:oauth:grant-type:device_code";
    pub const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
    pub const REFRESH_TOKEN: &str = "refresh_token";
}

/// How far an agent's clock may be from ours.
const CLOCK_SKEW_SECONDS: f64 = 60.0;
const MAX_JTI_BYTES: usize = 256;
