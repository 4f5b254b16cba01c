//! Compact JWS (RFC 7515): unsigned → signed, and unverified → verified.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Algorithm, PrivateKey, PublicKey, base64url};
use crate::json::parse_object;

const MAX_JWS_BYTES: usize = 32 * 1024;

/// Checks signatures. A wrong `true` admits a forgery, so any failure is `false`.
pub trait Verifier {
    fn verify(
        &self,
        algorithm: Algorithm,
        key: &PublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> impl Future<Output = bool>;
}

/// Makes ES256 signatures, as `r ‖ s`. `None` if the key is unusable.
pub trait Signer {
    fn sign(&self, key: &PrivateKey, message: &[u8]) -> impl Future<Output = Option<Vec<u8>>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JwsError {
    Malformed(&'static str),
    UnsupportedAlgorithm,
    UnknownKey,
    BadSignature,
}

impl JwsError {
    pub fn cause(&self) -> &'static str {
        match self {
            Self::Malformed(cause) => cause,
            Self::UnsupportedAlgorithm => "its alg is not one that is accepted here",
            Self::UnknownKey => "no published key fits its kid and alg",
            Self::BadSignature => "its signature does not verify",
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Header {
    pub alg: String,
    pub typ: Option<String>,
    pub kid: Option<String>,
    pub jwk: Option<serde_json::Value>,
    /// The delegation that vouches for the key of a Poppy session.
    #[cfg(feature = "company")]
    pub poppy_dlg: Option<serde_json::Value>,
    crit: Option<IgnoredAny>,
}

/// A well-formed JWS that nobody has vouched for.
pub struct Unverified<'a> {
    pub header: Header,
    payload: Vec<u8>,
    signing_input: &'a str,
    signature: Vec<u8>,
}

impl<'a> Unverified<'a> {
    pub fn parse(text: &'a str) -> Result<Self, JwsError> {
        use JwsError::Malformed;
        if text.len() > MAX_JWS_BYTES {
            return Err(Malformed("it is longer than 32 KB"));
        }
        let segments = Malformed("it is not three base64url segments joined by dots");
        let (signing_input, signature) = text.rsplit_once('.').ok_or(segments.clone())?;
        let (header, payload) = signing_input.split_once('.').ok_or(segments.clone())?;
        let [Some(header), Some(payload), Some(signature)] =
            [header, payload, signature].map(decode_segment)
        else {
            return Err(segments);
        };
        // RFC 7519 §7.2. The JSON parser does not look at the bytes of a member that it skips.
        if str::from_utf8(&header).and(str::from_utf8(&payload)).is_err() {
            return Err(Malformed("it is not UTF-8"));
        }
        let header: Header =
            parse_object(&header).map_err(|_| Malformed("its header is not a JOSE header"))?;
        // RFC 7515 §4.1.11: we understand no extension.
        if header.crit.is_some() {
            return Err(Malformed("its header has crit"));
        }
        Ok(Self { header, payload, signing_input, signature })
    }

    /// The unverified claims. Use them to choose a key or to refuse early, never to grant anything.
    pub fn untrusted_claims<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        parse_object(&self.payload)
    }

    pub fn algorithm(&self, accepted: &[Algorithm]) -> Result<Algorithm, JwsError> {
        Algorithm::named(&self.header.alg)
            .filter(|algorithm| accepted.contains(algorithm))
            .ok_or(JwsError::UnsupportedAlgorithm)
    }

    /// Checks that one of `keys` made the signature. This is the only way to get a [`Verified`].
    pub async fn verify(
        &self,
        backend: &impl Verifier,
        accepted: &[Algorithm],
        keys: impl IntoIterator<Item = &PublicKey>,
    ) -> Result<Verified, JwsError> {
        let algorithm = self.algorithm(accepted)?;
        let mut error = JwsError::UnknownKey;
        for key in keys.into_iter().filter(|key| key.suits(algorithm)) {
            if backend.verify(algorithm, key, self.signing_input.as_bytes(), &self.signature).await
            {
                return Ok(Verified { payload: self.payload.clone() });
            }
            error = JwsError::BadSignature;
        }
        Err(error)
    }
}

/// As strict as [`super::from_base64url`]. A segment is no secret, so it can do without constant
/// time, which would be the largest cost of a verification after the signature itself.
fn decode_segment(segment: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(segment).ok()
}

/// A payload whose signature held.
pub struct Verified {
    payload: Vec<u8>,
}

impl Verified {
    pub fn claims<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        parse_object(&self.payload)
    }

    pub fn payload(&self) -> &[u8] {
        &self.payload
    }
}

/// A message that the rules have approved for signing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unsigned {
    typ: String,
    payload: String,
}

impl Unsigned {
    pub fn new(typ: &'static str, payload: String) -> Self {
        Self { typ: typ.to_owned(), payload }
    }

    pub fn signing_input(&self, key: &PrivateKey) -> String {
        let kid = key.public().thumbprint();
        let header = json!({"alg": "ES256", "kid": kid, "typ": self.typ}).to_string();
        [header.as_str(), &self.payload]
            .map(|segment| BASE64_URL_SAFE_NO_PAD.encode(segment))
            .join(".")
    }

    pub async fn sign(&self, backend: &impl Signer, key: &PrivateKey) -> Option<Jws> {
        let signing_input = self.signing_input(key);
        let signature = backend.sign(key, signing_input.as_bytes()).await?;
        Some(Jws(format!("{signing_input}.{}", base64url(signature))))
    }
}

/// A JWS that we signed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jws(String);

impl Jws {
    pub fn signing_input(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(input, _signature)| input)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
