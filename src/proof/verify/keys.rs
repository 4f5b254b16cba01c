//! The keys that sign a company's proofs, as its metadata publishes them.

use serde_json::{Map, Value};

use super::Failure;
use super::reading::{Members as _, lenient_base64url};
use super::verdict::require;
use crate::jose::{Algorithm, PublicKey, Verifier, base64url, canonical_json, sha256_base64url};
use crate::proof::Role;
use crate::verify::{Documents, Metadata, ParsedUrl, Unanchored};

pub struct Signers<'a> {
    company: (&'a str, Value),
    operator: (&'a str, Value),
}

impl<'a> Signers<'a> {
    pub fn discover(metadata: &'a Metadata, documents: &Documents) -> Result<Self, Unanchored> {
        let company = metadata.issuer.as_str();
        let refuse = |cause| Unanchored::Refused(format!("the metadata of {company} {cause}"));
        let block = metadata.document.at("vxp_proof");
        if block.at("company") != company {
            return Err(refuse("has no vxp_proof with that company"));
        }
        let operator = block.at("operator").at("issuer").as_str().unwrap_or_default();
        let company_keys = keys_under(block, company)
            .ok_or_else(|| refuse("has no vxp_proof.jwks_uri under the issuer"))?;
        let operator_keys = keys_under(block.at("operator"), operator)
            .ok_or_else(|| refuse("has no vxp_proof.operator.jwks_uri under operator.issuer"))?;
        Ok(Self {
            company: (company, documents.json(company_keys)?),
            operator: (operator, documents.json(documents.admit(operator_keys, company)?)?),
        })
    }

    /// The role and key set of the signer that `iss` names.
    pub fn named(&self, iss: &Value) -> Option<(Role, &Value)> {
        [(Role::Company, &self.company), (Role::Operator, &self.operator)]
            .into_iter()
            .find_map(|(role, (issuer, jwks))| (iss == issuer).then_some((role, jwks)))
    }
}

fn keys_under<'a>(block: &'a Value, issuer: &str) -> Option<&'a str> {
    let url = block.at("jwks_uri").as_str()?;
    ParsedUrl::parse(url)?.is_under(&ParsedUrl::parse(issuer)?).then_some(url)
}

pub fn has_type(header: &Value, typ: &str) -> bool {
    header.at("typ") == typ && header.at("alg") == Algorithm::Es256.name()
}

pub async fn require_signature(
    backend: &impl Verifier,
    jwks: &Value,
    header: &Value,
    signed: &str,
    signature: &[u8],
) -> Result<(), Failure> {
    let kid = header.at("kid");
    let jwk = jwks.at("keys").items().iter().find(|jwk| jwk.at("kid") == kid);
    let jwk = jwk.filter(|jwk| thumbprint(jwk).is_some_and(|thumbprint| *kid == thumbprint));
    let holds = match public_key(jwk.ok_or(Failure::of("unknown_key"))?) {
        Some(key) => backend.verify(Algorithm::Es256, &key, signed.as_bytes(), signature).await,
        None => false,
    };
    require(holds && signature.len() == 64, "signature_invalid")
}

/// Computes a thumbprint from the published members without validating the key, since an unusable key
/// has another code than an unknown one.
pub fn thumbprint(jwk: &Value) -> Option<String> {
    let mut members = Map::new();
    for name in ["crv", "kty", "x", "y"] {
        members.insert(name.to_owned(), jwk.at(name).clone());
    }
    canonical_json(&Value::Object(members)).ok().map(sha256_base64url)
}

fn public_key(jwk: &Value) -> Option<PublicKey> {
    let coordinate = |name| {
        lenient_base64url(jwk.at(name).as_str()?).filter(|bytes| bytes.len() == 32).map(base64url)
    };
    let usable = jwk.at("kty") == "EC" && jwk.at("crv") == "P-256" && jwk.get("d").is_none();
    usable.then_some(PublicKey::P256 { x: coordinate("x")?, y: coordinate("y")? })
}
