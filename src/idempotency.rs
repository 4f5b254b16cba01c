//! `Idempotency-Key`: the same call again has no new effect, and another call cannot borrow its key.

use serde::{Deserialize, Serialize};

use crate::company::Company;
use crate::error::{Code, Error, Result, require_text};
use crate::jose::sha256_base64url;
use crate::store::{Record, Tx};

pub fn require_key(header: Option<String>) -> Result<String> {
    let key = header.filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| {
        Code::IdempotencyKeyRequired.because("the Idempotency-Key header is missing")
    })?;
    // The runtime reads a header as UTF-8, and turns any other byte into this one character. Keys
    // that differ only in such bytes could not be told apart.
    if key.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Code::InvalidRequest.because(
            "Idempotency-Key: must be ASCII or UTF-8, not another encoding like Latin-1",
        ));
    }
    require_text("Idempotency-Key", &key, 255)?;
    Ok(key)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FirstCall {
    fingerprint: String,
    /// The key of the record that the first call made.
    pub made: String,
}

impl Record for FirstCall {
    const KIND: &'static str = "idempotency";
}

pub(crate) struct Idempotency {
    pub key: String,
    pub fingerprint: String,
}

impl Idempotency {
    /// `body` is parsed, so the order and spacing of its members make no difference.
    pub fn new(company: &Company, key: &[&str], body: &impl Serialize) -> Result<Self> {
        Ok(Self {
            key: company.secrets.sealer.hash("idempotency", key),
            fingerprint: sha256_base64url(serde_json::to_vec(body).map_err(Error::internal)?),
        })
    }

    pub fn reused() -> Error {
        Code::IdempotencyKeyReused.because("this Idempotency-Key was used for another request")
    }

    /// The key of the record that this call made, if it came before.
    pub fn earlier(&self, tx: &Tx) -> Result<Option<String>> {
        match tx.get::<FirstCall>(&self.key)? {
            Some(first) if first.fingerprint != self.fingerprint => Err(Self::reused()),
            first => Ok(first.map(|first| first.made)),
        }
    }

    pub fn remember(self, tx: &mut Tx, made: &str) -> Result<()> {
        tx.put(&self.key, &FirstCall { fingerprint: self.fingerprint, made: made.into() })
    }
}
