//! One statement by itself: its form, its signature and its signer's right to that kind.

use serde::Deserialize as _;
use serde::de::value::StrDeserializer;
use serde_json::Value;

use super::keys::{Signers, has_type, require_signature};
use super::reading::{Members as _, json_value, segments};
use super::verdict::require;
use super::{Failure, disclosures};
use crate::jose::{Verifier, canonical_json, from_base64url};
use crate::proof::{Kind, STATEMENT_TYP, digest};

const NOT_SD_JWT: Failure = Failure::of("not_sd_jwt");

pub struct Statement<'a> {
    /// The statement without the disclosures, as the log holds it.
    pub jws: &'a str,
    pub digest: String,
    pub kind: Kind,
    /// The payload with the disclosures applied.
    pub payload: Value,
}

impl<'a> Statement<'a> {
    pub async fn open(
        backend: &impl Verifier,
        signers: &Signers<'_>,
        sd_jwt: &'a Value,
    ) -> Result<Self, Failure> {
        let sd_jwt = sd_jwt.as_str().filter(|text| text.ends_with('~'));
        let (jws, disclosed) = sd_jwt.and_then(|text| text.split_once('~')).ok_or(NOT_SD_JWT)?;
        let (signed, encoded) = segments(jws).ok_or(NOT_SD_JWT)?;
        let [Some(header), Some(payload_bytes), Some(signature)] = encoded.map(from_base64url)
        else {
            return Err(Failure::of("non_canonical_encoding"));
        };
        let header = json_value(&header, NOT_SD_JWT)?;
        let mut payload = json_value(&payload_bytes, NOT_SD_JWT)?;
        require(header.is_object() && payload.is_object(), "not_sd_jwt")?;
        require(has_type(&header, STATEMENT_TYP) && header.get("crit").is_none(), "bad_header")?;

        let (role, jwks) = signers.named(payload.at("iss")).ok_or(Failure::of("unknown_issuer"))?;
        require_signature(backend, jwks, &header, signed, &signature).await?;
        require(canonical_json(&payload)?.as_bytes() == payload_bytes, "non_canonical_payload")?;
        let kind = kind_of(&payload)?.filter(|kind| kind.signer() == role);
        let kind = kind.ok_or(Failure::of("role_mismatch"))?;

        disclosures::apply(&mut payload, disclosed)?;
        Ok(Self { jws, digest: digest::of_bytes(signed), kind, payload })
    }

    pub fn body(&self, name: &str) -> &Value {
        self.payload.at("body").at(name)
    }

    pub fn is_matching_read_back(&self) -> bool {
        self.kind == Kind::ReadBack
            && self.body("method") == "system_read_back"
            && self.body("matches_terms") == true
    }
}

fn kind_of(payload: &Value) -> Result<Option<Kind>, Failure> {
    match payload.at("kind") {
        Value::String(name) => {
            Ok(Kind::deserialize(StrDeserializer::<serde_json::Error>::new(name)).ok())
        }
        Value::Array(_) | Value::Object(_) => Err(Failure::Malformed("a kind is not a string")),
        _ => Ok(None),
    }
}
