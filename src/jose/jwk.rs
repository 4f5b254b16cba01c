//! JSON Web Keys (RFC 7517) and their thumbprints (RFC 7638).

use jose_jwk::jose_jwa::Signing;
use jose_jwk::{Ec, EcCurves, Key, Parameters, Rsa};
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{base64url, from_base64url, sha256_base64url};

/// A modulus has 2048 to 4096 bits. One more byte allows the leading zero that some libraries write.
const RSA_MODULUS_BYTES: std::ops::RangeInclusive<usize> = 256..=513;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Algorithm {
    Es256,
    Rs256,
    Ps384,
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Es256, Self::Rs256, Self::Ps384];

    pub fn name(self) -> &'static str {
        match self {
            Self::Es256 => "ES256",
            Self::Rs256 => "RS256",
            Self::Ps384 => "PS384",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name() == name)
    }
}

/// A public key. Its members are in base64url, as in the JWK.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PublicKey {
    P256 { x: String, y: String },
    Rsa { n: String, e: String },
}

impl PublicKey {
    /// Reads the public members only. `None` for a type, curve or size that we do not use.
    fn from_members(jwk: &Value) -> Option<Self> {
        Self::read_p256(jwk).or_else(|| Self::read_rsa(jwk))
    }

    fn read_p256(jwk: &Value) -> Option<Self> {
        let Ec { crv, x, y, .. } = read_key(jwk, "EC", &["crv", "x", "y"])?;
        let is_usable = crv == EcCurves::P256 && x.len() == 32 && y.len() == 32;
        is_usable.then(|| Self::P256 { x: base64url(x), y: base64url(y) })
    }

    fn read_rsa(jwk: &Value) -> Option<Self> {
        let Rsa { n, e, .. } = read_key(jwk, "RSA", &["n", "e"])?;
        let is_usable = RSA_MODULUS_BYTES.contains(&n.len()) && (1..=4).contains(&e.len());
        is_usable.then(|| Self::Rsa { n: base64url(n), e: base64url(e) })
    }

    /// Converts the key, or gives `None` if a member is not base64url.
    pub fn to_jwk(&self) -> Option<Key> {
        let bytes = |text| Some(from_base64url(text)?.into());
        Some(match self {
            Self::P256 { x, y } => {
                Key::Ec(Ec { crv: EcCurves::P256, x: bytes(x)?, y: bytes(y)?, d: None })
            }
            Self::Rsa { n, e } => Key::Rsa(Rsa { n: bytes(n)?, e: bytes(e)?, prv: None }),
        })
    }

    /// The required members in lexical order (RFC 7638 §3.2), which is also a complete JWK.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Required<'a> {
            Ec { crv: &'a str, kty: &'a str, x: &'a str, y: &'a str },
            Rsa { e: &'a str, kty: &'a str, n: &'a str },
        }
        let members = match self {
            Self::P256 { x, y } => Required::Ec { crv: "P-256", kty: "EC", x, y },
            Self::Rsa { n, e } => Required::Rsa { e, kty: "RSA", n },
        };
        serde_json::to_string(&members).unwrap_or_default()
    }

    pub fn thumbprint(&self) -> String {
        sha256_base64url(self.to_json())
    }

    pub fn suits(&self, algorithm: Algorithm) -> bool {
        matches!(self, Self::P256 { .. }) == (algorithm == Algorithm::Es256)
    }

    /// The key as the company publishes it, with its thumbprint as `kid`.
    pub fn published(&self) -> Option<Value> {
        if !self.suits(Algorithm::Es256) {
            return None;
        }
        let prm = Parameters { kid: Some(self.thumbprint()), ..Parameters::from(Signing::Es256) };
        Some(json!(jose_jwk::Jwk { key: self.to_jwk()?, prm }))
    }
}

/// `jose_jwk` refuses a whole key for one member that it cannot read, such as an `alg` that it does not
/// know. RFC 7517 §4 has such members ignored, so it is given only those that make the key.
fn read_key<K: DeserializeOwned>(jwk: &Value, kty: &str, names: &[&str]) -> Option<K> {
    if jwk.get("kty")? != kty {
        return None;
    }
    let members = names.iter().filter_map(|&name| Some((name, jwk.get(name)?.as_str()?)));
    K::deserialize(MapDeserializer::<_, serde_json::Error>::new(members)).ok()
}

/// A public signature key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jwk {
    pub key: PublicKey,
    pub kid: Option<String>,
    pub alg: Option<String>,
}

impl Jwk {
    /// Reads a JWK. Gives `None` for a key that is unusable, meant for encryption, or exposed with its
    /// private part.
    pub fn read(jwk: &Value) -> Option<Self> {
        Self::for_signatures(jwk, PublicKey::from_members(jwk)?)
    }

    /// Like [`Self::read`], but takes only a P-256 key.
    pub(crate) fn read_p256(jwk: &Value) -> Option<Self> {
        Self::for_signatures(jwk, PublicKey::read_p256(jwk)?)
    }

    fn for_signatures(jwk: &Value, key: PublicKey) -> Option<Self> {
        let text = |name| Some(jwk.get(name)?.as_str()?.to_owned());
        if jwk.get("d").is_some() || text("use").is_some_and(|usage| usage != "sig") {
            return None;
        }
        Some(Self { key, kid: text("kid"), alg: text("alg") })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeySet(pub Vec<Jwk>);

impl KeySet {
    /// Skips the keys that cannot be used (RFC 7517 §5). `None` if this is no JWK Set.
    pub fn read(document: &Value) -> Option<Self> {
        Some(Self(document.get("keys")?.as_array()?.iter().filter_map(Jwk::read).collect()))
    }

    /// The keys that could have made a signature with this header.
    pub fn candidates(
        &self,
        algorithm: Algorithm,
        kid: Option<&str>,
    ) -> impl Iterator<Item = &PublicKey> {
        self.0
            .iter()
            .filter(move |jwk| kid.is_none() || jwk.kid.is_none() || jwk.kid.as_deref() == kid)
            .filter(move |jwk| jwk.alg.as_deref().is_none_or(|alg| alg == algorithm.name()))
            .map(|jwk| &jwk.key)
            .filter(move |key| key.suits(algorithm))
    }
}

/// A P-256 signing key. It has no `Debug`, to keep it out of logs.
#[derive(Clone)]
pub struct PrivateKey {
    pub(super) d: String,
    pub(super) public: PublicKey,
}

impl PrivateKey {
    pub fn read(jwk: &Value) -> Option<Self> {
        let d = jwk.get("d")?.as_str()?;
        let public = Self::public_part(jwk)?;
        (from_base64url(d)?.len() == 32).then(|| Self { d: d.to_owned(), public })
    }

    /// The P-256 public key in a JWK that may hold its private part too.
    pub fn public_part(jwk: &Value) -> Option<PublicKey> {
        PublicKey::read_p256(jwk)
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The key as a JWK, including its private part.
    pub fn to_jwk(&self) -> Option<Key> {
        let Key::Ec(public) = self.public.to_jwk()? else { return None };
        Some(Key::Ec(Ec { d: Some(from_base64url(&self.d)?.into()), ..public }))
    }

    pub fn to_json(&self) -> String {
        json!(self.to_jwk()).to_string()
    }
}
