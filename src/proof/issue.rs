//! Issuing a chain. Facts are recorded in the transaction that makes them true, and linked and signed
//! later, under the keys of that day.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Kind, Role, STATEMENT_TYP, digest};
use crate::clock::Instant;
use crate::company::Company;
use crate::config::{Config, Secrets, SigningKeys, path};
use crate::error::{Error, Result};
use crate::jose::{Jws, Unsigned, Unverified, base64url, canonical_json, sha256_base64url};
use crate::json::{members, merged};
use crate::seal::Party;
use crate::store::Tx;

/// RFC 9901 §4.1: a verifier would read these as its own markers.
const RESERVED_NAMES: [&str; 3] = ["_sd", "_sd_alg", "..."];

/// Whether a statement can carry this value as it is.
pub fn is_provable(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_provable),
        Value::Object(members) => members
            .iter()
            .all(|(name, value)| !RESERVED_NAMES.contains(&name.as_str()) && is_provable(value)),
        scalar => canonical_json(scalar).is_ok(),
    }
}

pub fn keys_of(secrets: &Secrets, role: Role) -> &SigningKeys {
    match role {
        Role::Company => &secrets.proof_keys,
        Role::Operator => &secrets.operator_keys,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    kind: Kind,
    at: Instant,
    body: Value,
    /// Members of the body that will hold the digest of an earlier statement.
    citations: Vec<(String, usize)>,
    disclosures: Vec<String>,
}

impl Fact {
    pub fn new(kind: Kind, at: Instant, body: Value) -> Self {
        Self { kind, at, body, citations: Vec::new(), disclosures: Vec::new() }
    }

    #[must_use]
    pub fn citing(mut self, member: &str, seq: Option<usize>) -> Self {
        self.citations.extend(seq.map(|seq| (member.into(), seq)));
        self
    }

    /// The `personal` terms go in disclosures (RFC 9901 §4.2.1). With `None`, all do.
    pub fn read_back(
        tx: &mut Tx,
        matches: bool,
        observed: &Map<String, Value>,
        personal: Option<&[String]>,
    ) -> Self {
        let (mut public, mut disclosures) = (Map::new(), Vec::new());
        for (name, value) in observed {
            let value = if is_provable(value) { value.clone() } else { value.to_string().into() };
            if personal.is_none_or(|personal| personal.contains(name)) {
                disclosures.push(base64url(json!([tx.random(), name, value]).to_string()));
            } else {
                public.insert(name.clone(), value);
            }
        }
        let mut hashes: Vec<String> = disclosures.iter().map(sha256_base64url).collect();
        hashes.sort();
        public.extend((!hashes.is_empty()).then(|| ("_sd".into(), hashes.into())));
        let body = json!({
            "method": "system_read_back", "source": "company_system", "matches_terms": matches, "observed": public,
        });
        Self { disclosures, ..Self::new(Kind::ReadBack, tx.now, body) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Chain {
    facts: Vec<Fact>,
    /// The statements signed so far, one for each fact from the start of the chain. Their bytes never
    /// change.
    signed: Vec<Jws>,
    /// The terms' digests cover the issuer, so every statement names the one that the chain began under.
    #[serde(default)]
    issuer: Option<String>,
}

/// The unsigned statements from position `from` onward, each with the role that must sign it.
pub struct ToSign {
    pub from: usize,
    pub statements: Vec<(Role, Unsigned)>,
}

impl Chain {
    pub(crate) fn under(issuer: &str) -> Self {
        Self { issuer: Some(issuer.into()), ..Self::default() }
    }

    pub(crate) fn set_issuer(&mut self, issuer: String) {
        self.issuer = Some(issuer);
    }

    /// The issuer that the chain began under. A chain from release 0.1.0 has it only in its signed
    /// statements, if there are any.
    pub(crate) fn issuer(&self) -> Option<String> {
        self.issuer.clone().or_else(|| {
            let first = Unverified::parse(self.signed.first()?.as_str()).ok()?;
            let claims: Value = first.untrusted_claims().ok()?;
            Some(claims.get("company")?.as_str()?.to_owned())
        })
    }

    pub(crate) fn issuer_or_present(&self, config: &Config) -> String {
        self.issuer().unwrap_or_else(|| config.issuer.clone())
    }

    /// Appends a fact, and gives its `seq`.
    pub fn push(&mut self, fact: Fact) -> usize {
        self.facts.push(fact);
        self.facts.len() - 1
    }

    pub fn latest(&self, kinds: &[Kind]) -> Option<usize> {
        self.facts.iter().rposition(|fact| kinds.contains(&fact.kind))
    }

    pub fn unsigned(&self, company: &Company, operation_id: &str, party: &Party) -> Result<ToSign> {
        let mut digests: Vec<String> =
            self.signed.iter().map(|jws| digest::of_bytes(jws.signing_input())).collect();
        let issuer = self.issuer_or_present(&company.config);
        let operator = format!("{issuer}{}", path::OPERATOR);
        let mut statements = Vec::new();
        for (seq, fact) in self.facts.iter().enumerate().skip(self.signed.len()) {
            let role = fact.kind.signer();
            let citations = fact
                .citations
                .iter()
                .map(|(member, seq)| (member.as_str(), json!(digests.get(*seq))));
            let payload = json!({
                "v": "0.1",
                "kind": fact.kind,
                "iss": if role == Role::Operator { &operator } else { &issuer },
                "company": issuer,
                "op": operation_id,
                "seq": seq,
                "prev": digests.last(),
                "iat": fact.at.seconds(),
                "aud": party.client_id,
                "user": party.sub,
                "body": merged(fact.body.clone(), members(citations).into()),
            });
            let payload = canonical_json(&payload)
                .map_err(|_| Error::internal("a fact that cannot be signed"))?;
            let statement = Unsigned::new(STATEMENT_TYP, payload);
            digests.push(digest::of_bytes(
                statement.signing_input(&keys_of(&company.secrets, role).current),
            ));
            statements.push((role, statement));
        }
        Ok(ToSign { from: self.signed.len(), statements })
    }

    /// Stores new signatures. Gives false if another reader stored theirs first.
    pub fn add_signed(&mut self, from: usize, statements: Vec<Jws>) -> bool {
        let is_next = from == self.signed.len() && !statements.is_empty();
        if is_next {
            self.signed.extend(statements);
        }
        is_next
    }

    /// The signed statements as SD-JWTs, with every disclosure.
    pub fn statements(&self) -> Vec<String> {
        let sd_jwt = |(jws, fact): (&Jws, &Fact)| {
            let parts =
                std::iter::once(jws.as_str()).chain(fact.disclosures.iter().map(String::as_str));
            parts.flat_map(|part| [part, "~"]).collect()
        };
        self.signed.iter().zip(&self.facts).map(sd_jwt).collect()
    }
}
