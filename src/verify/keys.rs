//! The keys that may sign for one company (R5).

use serde_json::Value;

use super::anchor::text_at;
use super::{Anchor, Documents, ParsedUrl, Unanchored};
use crate::jose::{Algorithm, Jwk, PublicKey};

#[derive(Clone, Debug)]
pub struct RelationshipKeys {
    company: Anchor,
    by_thumbprint: Vec<(String, PublicKey)>,
}

impl RelationshipKeys {
    /// The keys that the anchor's metadata leads to.
    pub fn discover(anchor: &Anchor, documents: &Documents) -> Result<Self, Unanchored> {
        let metadata = anchor.metadata(documents)?;
        let issuer = metadata.issuer;
        let refuse = |cause| Unanchored::Refused(format!("the metadata of {issuer} {cause}"));
        let url = text_at(&metadata.document, &["vxp_relationship", "jwks_uri"])
            .ok_or_else(|| refuse("has no vxp_relationship.jwks_uri"))?;
        // Companies can share an origin, so the same origin is not enough.
        let addresses = ParsedUrl::parse(url).zip(ParsedUrl::parse(&issuer));
        if !addresses.is_some_and(|(keys, issuer)| keys.is_under(&issuer)) {
            return Err(refuse("has a vxp_relationship.jwks_uri that is not under the issuer"));
        }
        Self::given(Anchor::Issuer(issuer), &documents.json(url)?)
            .ok_or_else(|| Unanchored::Refused(format!("{url} is not a JWK Set")))
    }

    /// Keys that the caller vouches for. `None` if this is no JWK Set.
    pub fn given(company: Anchor, jwks: &Value) -> Option<Self> {
        let keys = jwks.get("keys")?.as_array()?.iter().filter_map(Jwk::read_p256);
        let by_thumbprint = keys.filter_map(|jwk| {
            let thumbprint = jwk.key.thumbprint();
            let usable = jwk.alg.is_none_or(|alg| alg == Algorithm::Es256.name())
                && jwk.kid.is_none_or(|kid| kid == thumbprint);
            usable.then_some((thumbprint, jwk.key))
        });
        Some(Self { company, by_thumbprint: by_thumbprint.collect() })
    }

    /// A `kid` counts only as its key's RFC 7638 thumbprint.
    pub(super) fn named(&self, kid: &str) -> Option<&PublicKey> {
        self.by_thumbprint.iter().find(|(thumbprint, _)| thumbprint == kid).map(|(_, key)| key)
    }

    /// With given keys no document ties a domain to an issuer, so the issuer must be on that domain.
    pub(super) fn sign_for(&self, issuer: &str) -> bool {
        match &self.company {
            Anchor::Issuer(anchored) => issuer == anchored,
            Anchor::Domain(domain) => {
                ParsedUrl::parse(issuer).is_some_and(|issuer| issuer.has_authority(domain))
            }
        }
    }

    pub(super) fn company(&self) -> &str {
        let (Anchor::Issuer(name) | Anchor::Domain(name)) = &self.company;
        name
    }
}
