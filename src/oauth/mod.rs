//! The authorization server: who the agent is, what it asks for, and its tokens.

#[doc(hidden)]
pub mod approved_clients;
pub mod assertion;
#[doc(hidden)]
pub mod call_limits;
pub mod client;
pub mod client_cache;
pub mod details;
pub mod device;
pub mod dpop;
pub mod form;
pub mod sign_in;
pub mod terms;
pub mod token;
pub mod token_response;

/// The two protocols that share this issuer. A grant, and each of its tokens, is for one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Native,
    Poppy,
}

pub mod grant {
    pub const DEVICE_CODE: &str = "urn:ietf:params:oauth:grant-type:device_code";
    pub const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
    pub const REFRESH_TOKEN: &str = "refresh_token";
}

/// How far an agent's clock may be from ours.
pub(crate) const CLOCK_SKEW_SECONDS: f64 = 60.0;
pub(crate) const MAX_JTI_BYTES: usize = 256;

pub use crate::released::oauth::*;
