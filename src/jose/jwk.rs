//! JSON Web Keys (RFC 7517) and their thumbprints (RFC 7638).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{from_base64url, sha256_base64url};

/// 2048 to 4096 bits. One more byte allows the leading zero that some libraries write.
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

/// Members are in base64url, as in the JWK.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PublicKey {
    P256 { x: String, y: String },
    Rsa { n: String, e: String },
}

impl PublicKey {
    /// Reads the public members only. `None` for a type, curve or size that we do not use.
    fn from_members(jwk: &Value) -> Option<Self> {
        let text = |name| jwk.get(name)?.as_str();
        let sized = |name, bytes: std::ops::RangeInclusive<usize>| {
            let value = text(name)?;
            bytes.contains(&from_base64url(value)?.len()).then(|| value.to_owned())
        };
        match (text("kty")?, text("crv")) {
            ("EC", Some("P-256")) => {
                Some(Self::P256 { x: sized("x", 32..=32)?, y: sized("y", 32..=32)? })
            }
            ("RSA", _) => {
                Some(Self::Rsa { n: sized("n", RSA_MODULUS_BYTES)?, e: sized("e", 1..=4)? })
            }
            _ => None,
        }
    }

    /// The required members in lexical order (RFC 7638 §3.2), which is also a complete JWK.
    pub fn to_json(&self) -> String {
        match self {
            Self::P256 { x, y } => format!(r#"{{"crv":"P-256","kty":"EC","x":"{x}","y":"{y}"}}"#),
            Self::Rsa { n, e } => format!(r#"{{"e":"{e}","kty":"RSA","n":"{n}"}}"#),
        }
    }

    pub fn thumbprint(&self) -> String {
        sha256_base64url(self.to_json())
    }

    pub fn suits(&self, algorithm: Algorithm) -> bool {
        matches!(self, Self::P256 { .. }) == (algorithm == Algorithm::Es256)
    }

    /// As the company publishes it, with the thumbprint for `kid`.
    pub fn published(&self) -> Option<Value> {
        let Self::P256 { x, y } = self else { return None };
        let kid = self.thumbprint();
        Some(
            json!({"kty": "EC", "crv": "P-256", "x": x, "y": y, "kid": kid, "alg": "ES256", "use": "sig"}),
        )
    }
}

/// A public signature key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jwk {
    pub key: PublicKey,
    pub kid: Option<String>,
    pub alg: Option<String>,
}

impl Jwk {
    /// `None` for a key that is unusable, meant for encryption, or exposed with its private part.
    pub fn read(jwk: &Value) -> Option<Self> {
        let text = |name| Some(jwk.get(name)?.as_str()?.to_owned());
        if jwk.get("d").is_some() || text("use").is_some_and(|usage| usage != "sig") {
            return None;
        }
        Some(Self { key: PublicKey::from_members(jwk)?, kid: text("kid"), alg: text("alg") })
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
        PublicKey::from_members(jwk).filter(|key| key.suits(Algorithm::Es256))
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    pub fn to_json(&self) -> String {
        self.public.to_json().replacen('{', &format!(r#"{{"d":"{}","#, self.d), 1)
    }
}
