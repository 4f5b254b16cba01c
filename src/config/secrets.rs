//! The secrets that come from the environment. None of these types has `Debug`.

use std::collections::BTreeSet;

use base64ct::{Base64, Encoding};
use serde_json::{Value, json};

use crate::jose::{PrivateKey, PublicKey, from_base64url, sha256_base64url};
use crate::seal::{Sealer, same_secret};

const NAMES: [&str; 6] = [
    "VXP_SEALING_KEY",
    "VXP_RELATIONSHIP_KEYS",
    "VXP_PROOF_KEYS",
    "VXP_OPERATOR_KEYS",
    "VXP_API_KEYS",
    "VXP_BACKEND_SECRETS",
];
const MIN_API_KEY_CHARS: usize = 32;
/// Standard Webhooks, "Signature scheme".
const BACKEND_SECRET_BYTES: std::ops::RangeInclusive<usize> = 24..=64;

/// One key signs. The others stay published, so that what they signed still verifies.
pub struct SigningKeys {
    pub current: PrivateKey,
    published: Vec<PublicKey>,
}

impl SigningKeys {
    fn parse(text: &str) -> Option<Self> {
        let document: Value = serde_json::from_slice(text.as_bytes()).ok()?;
        let keys = document.get("keys")?.as_array()?;
        let published = keys.iter().map(PrivateKey::public_part).collect::<Option<_>>()?;
        Some(Self { current: PrivateKey::read(keys.first()?)?, published })
    }

    pub fn jwks(&self) -> Value {
        json!({"keys": self.published.iter().filter_map(PublicKey::published).collect::<Vec<_>>()})
    }
}

pub struct Secrets {
    pub sealer: Sealer,
    pub relationship_keys: SigningKeys,
    pub proof_keys: SigningKeys,
    pub operator_keys: SigningKeys,
    api_key_hashes: Vec<String>,
    pub(crate) backend_secrets: Vec<Vec<u8>>,
}

impl Secrets {
    /// The error names the secrets at fault and never quotes one.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let values = NAMES.map(|name| (name, variable(name).unwrap_or_default().trim().to_owned()));
        let missing: Vec<_> =
            values.iter().filter(|(_, text)| text.is_empty()).map(|(name, _)| *name).collect();
        if !missing.is_empty() {
            return Err(format!("missing secrets: {}", missing.join(", ")));
        }
        let [sealing, relationship, proof, operator, api, backend] = values;
        let key_set = "a JWK Set of P-256 keys whose first is private";
        let secrets = Self {
            sealer: parse(sealing, "32 bytes in base64url", |text| {
                Sealer::new(&from_base64url(text)?)
            })?,
            relationship_keys: parse(relationship, key_set, SigningKeys::parse)?,
            proof_keys: parse(proof, key_set, SigningKeys::parse)?,
            operator_keys: parse(operator, key_set, SigningKeys::parse)?,
            api_key_hashes: parse(api, "keys of 32 characters or more", |text| {
                each(text, |key| (key.len() >= MIN_API_KEY_CHARS).then(|| sha256_base64url(key)))
            })?,
            backend_secrets: parse(backend, "whsec_ and 24 to 64 bytes in base64", |text| {
                each(text, |secret| {
                    let bytes = Base64::decode_vec(secret.strip_prefix("whsec_")?).ok()?;
                    BACKEND_SECRET_BYTES.contains(&bytes.len()).then_some(bytes)
                })
            })?,
        };
        secrets.require_distinct_keys()?;
        Ok(secrets)
    }

    /// R5: the relationship key is used for nothing else.
    fn require_distinct_keys(&self) -> Result<(), String> {
        let mut seen = BTreeSet::new();
        let sets = [&self.relationship_keys, &self.proof_keys, &self.operator_keys];
        if sets.into_iter().flat_map(|set| &set.published).all(|key| seen.insert(key)) {
            return Ok(());
        }
        Err("a key appears twice in VXP_RELATIONSHIP_KEYS, VXP_PROOF_KEYS and VXP_OPERATOR_KEYS"
            .into())
    }

    pub fn accepts_api_key(&self, key: &str) -> bool {
        let hash = sha256_base64url(key);
        self.api_key_hashes.iter().any(|known| same_secret(known, &hash))
    }
}

fn parse<T>(
    (name, text): (&str, String),
    shape: &str,
    read: impl FnOnce(&str) -> Option<T>,
) -> Result<T, String> {
    read(&text).ok_or_else(|| format!("{name} must be {shape}"))
}

fn each<T>(list: &str, read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let items = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty());
    items.map(read).collect::<Option<Vec<T>>>().filter(|items| !items.is_empty())
}
