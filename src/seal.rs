//! Everything made with the key that is never rotated: opaque identifiers, tokens and keyed hashes.
//!
//! Sealing is AES-SIV (RFC 5297). A sealed value cannot be read, changed, or opened for another purpose.

use std::cell::RefCell;

use aes_siv::KeyInit;
use aes_siv::siv::Aes128Siv;
use hmac::{Hmac, Mac};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::error::{Error, Result};
use crate::jose::{base64url, from_base64url};
use crate::json::parse_own;

const MAX_SEALED_CHARS: usize = 4096;
const HASH_BYTES: usize = 16;

/// One person at one agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub client_id: String,
    pub sub: String,
}

/// The name of a Customer or Party object: a keyed hash of who it is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address(String);

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Where a record lives: in which object, under which key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub address: Address,
    pub key: String,
}

#[derive(Clone, Copy)]
pub enum IdKind {
    Alert,
    Batch,
    Delegation,
    Event,
    Offer,
    Operation,
    Outbox,
    Relationship,
    Request,
}

impl IdKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Alert => "alr_",
            Self::Batch => "bat_",
            Self::Delegation => "dlg_",
            Self::Event => "evt_",
            Self::Offer => "ofr_",
            Self::Operation => "op_",
            Self::Outbox => "out_",
            Self::Request => "req_",
            Self::Relationship => "rel_",
        }
    }
}

pub struct Sealer {
    cipher: RefCell<Aes128Siv>,
    hasher: Hmac<Sha256>,
}

impl Sealer {
    /// Makes a sealer, or gives `None` unless the key is 32 bytes.
    pub fn new(key: &[u8]) -> Option<Self> {
        let root = Hmac::<Sha256>::new_from_slice(key).ok().filter(|_| key.len() == 32)?;
        let derive = |label: &str| root.clone().chain_update(label).finalize().into_bytes();
        Some(Self {
            cipher: RefCell::new(Aes128Siv::new_from_slice(&derive("seal")).ok()?),
            hasher: Hmac::new_from_slice(&derive("hash")).ok()?,
        })
    }

    /// A keyed hash of 128 bits in base64url. It stands in for a code or personal data in keys and
    /// records.
    pub fn hash(&self, purpose: &str, parts: &[&str]) -> String {
        let mut hasher = self.hasher.clone();
        for part in std::iter::once(&purpose).chain(parts) {
            hasher.update(&(part.len() as u64).to_be_bytes());
            hasher.update(part.as_bytes());
        }
        base64url(hasher.finalize().into_bytes().get(..HASH_BYTES).unwrap_or_default())
    }

    pub(crate) fn place(&self, customer_id: &str, key: &str) -> Place {
        Place { address: self.customer_address(customer_id), key: key.into() }
    }

    pub fn customer_address(&self, customer_id: &str) -> Address {
        Address(self.hash("customer", &[customer_id]))
    }

    /// The object that holds keys, agents' statuses and the pause.
    pub fn controls_address(&self) -> Address {
        Address(self.hash("controls", &[]))
    }

    /// The object that holds every batch. It is that of the empty id, which no customer can have, so an
    /// event that names no customer leads there.
    pub fn batches_address(&self) -> Address {
        self.customer_address("")
    }

    pub fn party_address(&self, party: &Party) -> Address {
        Address(self.hash("party", &[&party.client_id, &party.sub]))
    }

    fn seal_bytes(&self, prefix: &str, plain: &[u8]) -> Result<String> {
        let sealed = self.cipher.borrow_mut().encrypt([prefix], plain).map_err(Error::internal)?;
        Ok(format!("{prefix}{}", base64url(sealed)))
    }

    fn open_bytes(&self, prefix: &str, text: &str) -> Option<Vec<u8>> {
        let sealed = text.strip_prefix(prefix).filter(|sealed| sealed.len() <= MAX_SEALED_CHARS)?;
        self.cipher.borrow_mut().decrypt([prefix], &from_base64url(sealed)?).ok()
    }

    /// The prefix names the purpose and starts the result. Equal values seal equally, and the length shows.
    pub fn seal(&self, prefix: &str, value: &impl Serialize) -> Result<String> {
        self.seal_bytes(prefix, &serde_json::to_vec(value).map_err(Error::internal)?)
    }

    pub fn open<T: DeserializeOwned>(&self, prefix: &str, text: &str) -> Option<T> {
        parse_own(&self.open_bytes(prefix, text)?).ok()
    }

    /// Makes a public identifier. Nobody can tell from two identifiers that they belong to one
    /// customer.
    pub fn id(&self, kind: IdKind, address: &Address, key: &str) -> Result<String> {
        let address =
            from_base64url(&address.0).ok_or_else(|| Error::internal("malformed address"))?;
        self.seal_bytes(kind.prefix(), &[&address, key.as_bytes()].concat())
    }

    /// Finds where an identifier leads. Gives `None` for an identifier that we did not make, so that a
    /// forged one wakes no object.
    pub fn locate(&self, kind: IdKind, id: &str) -> Option<Place> {
        let plain = self.open_bytes(kind.prefix(), id)?;
        let (address, key) = plain.split_at_checked(HASH_BYTES)?;
        Some(Place {
            address: Address(base64url(address)),
            key: str::from_utf8(key).ok()?.to_owned(),
        })
    }
}

/// Compares secrets in constant time.
pub fn same_secret(one: &str, other: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(one.as_bytes(), other.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_opens_only_as_its_own_kind_under_its_own_key() {
        let sealer = Sealer::new(&[1; 32]).unwrap();
        let address = sealer.customer_address("cus_a");
        let id = sealer.id(IdKind::Outbox, &address, "key").unwrap();
        assert_eq!(sealer.locate(IdKind::Outbox, &id), Some(Place { address, key: "key".into() }));
        assert_eq!(sealer.locate(IdKind::Alert, &id.replace("out_", "alr_")), None);
        assert_eq!(Sealer::new(&[2; 32]).unwrap().locate(IdKind::Outbox, &id), None);
    }

    #[test]
    fn hashed_parts_do_not_run_together() {
        let sealer = Sealer::new(&[1; 32]).unwrap();
        assert_ne!(sealer.hash("p", &["ab", "c"]), sealer.hash("p", &["a", "bc"]));
    }
}
