//! Compact JWS and the keys that go with it. Signatures themselves come from a back end.

mod canonical;
mod jwk;
mod jws;
mod portable;
mod strict;
#[cfg(test)]
mod tests;

use base64ct::{Base64UrlUnpadded, Encoding};
use sha2::{Digest, Sha256};

pub use canonical::{CanonicalError, MAX_NESTING, canonical_json};
pub use jwk::{Algorithm, Jwk, KeySet, PrivateKey, PublicKey};
pub use jws::{Header, Jws, JwsError, Signer, Unsigned, Unverified, Verified, Verifier};
pub use portable::{Portable, ready};
pub use strict::{StrictError, strict_json};

pub fn base64url(bytes: impl AsRef<[u8]>) -> String {
    Base64UrlUnpadded::encode_string(bytes.as_ref())
}

/// Decodes base64url strictly: no padding, no other alphabet, no spare bits.
pub fn from_base64url(text: &str) -> Option<Vec<u8>> {
    Base64UrlUnpadded::decode_vec(text).ok()
}

pub fn sha256_base64url(bytes: impl AsRef<[u8]>) -> String {
    base64url(Sha256::digest(bytes))
}
