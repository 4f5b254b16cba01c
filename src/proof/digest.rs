//! The `sha-256:` strings by which statements refer to content and to one another.

use serde_json::{Map, Value};

use crate::jose::{CanonicalError, canonical_json, sha256_base64url};

pub fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    ["sha-256:", &sha256_base64url(bytes.as_ref())].concat()
}

/// Hashes the canonical form. A string is hashed with its quotes and escapes.
pub fn of_json(value: &Value) -> Result<String, CanonicalError> {
    canonical_json(value).map(of_bytes)
}

/// What a revision's `terms_digest` covers.
pub struct TermsInput<'a> {
    /// The issuer URL.
    pub company: &'a str,
    pub operation_id: &'a str,
    pub revision: u32,
    pub summary: &'a str,
    /// The terms, including `vxp_salt`.
    pub terms: &'a Value,
    /// The expiry, spelt exactly as it is served.
    pub expires_at: &'a str,
    pub user_approval_required: bool,
}

impl TermsInput<'_> {
    pub fn digest(&self) -> Result<String, CanonicalError> {
        let mut members = Map::new();
        let mut add = |name: &str, value| members.insert(name.to_owned(), value);
        add("company", self.company.into());
        add("operation_id", self.operation_id.into());
        add("revision", self.revision.into());
        add("summary", self.summary.into());
        add("terms", self.terms.clone());
        add("expires_at", self.expires_at.into());
        add("user_approval_required", self.user_approval_required.into());
        of_json(&Value::Object(members))
    }
}
