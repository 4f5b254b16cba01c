//! The verifier's border with JavaScript. A caller's mistake is thrown as a `TypeError`. What a company
//! wrote arrives as text, so that its size and depth are bounded and its parsing is strict.

use std::rc::Rc;

use js_sys::{Error, JSON, Promise, TypeError};
use serde::Serialize;
use serde_json::Value;
use vxp_relationship::agreement::claims::{Agreement, Claims, CompanyRequest, Receipt};
use vxp_relationship::clock::Instant;
use vxp_relationship::jose::Verified;
use vxp_relationship::json::parse_object;
use vxp_relationship::verify::{
    Anchor, Audience, Check, Documents, ExpectedAnswer, Fault, HeldAgreement, RelationshipKeys,
    Unanchored, read_header,
};
use vxp_webcrypto::to_js;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::backend::Backend;

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Kind {
    Agreement,
    Request,
    Receipt,
}

/// A message's kind, with what it is compared with.
enum Comparison {
    Agreement(Option<Value>),
    Request(Option<HeldAgreement>),
    Receipt(Option<ExpectedAnswer>),
}

/// One company's keys, read once.
#[wasm_bindgen]
pub struct Keys(Rc<RelationshipKeys>);

#[wasm_bindgen]
impl Keys {
    pub fn given(
        issuer: Option<String>,
        domain: Option<String>,
        jwks: &str,
    ) -> Result<Self, Error> {
        let keys = RelationshipKeys::given(anchor(issuer, domain, None)?, &object("jwks", jwks)?);
        Ok(Self(Rc::new(keys.ok_or_else(|| misuse("jwks must be a JWK Set: {keys: [...]}"))?)))
    }

    /// Throws a plain `Error` if the documents do not lead to keys.
    pub fn discovered(
        issuer: Option<String>,
        domain: Option<String>,
        material: &str,
        saved: bool,
    ) -> Result<Self, Error> {
        match discover(issuer, domain, material, saved)? {
            Ok(keys) => Ok(Self(Rc::new(keys))),
            Err(unanchored) => Err(Error::new(&unanchored.cause())),
        }
    }

    /// The URL to fetch and add to `material`, or nothing when [`Keys::discovered`] can decide.
    #[wasm_bindgen(js_name = nextDocument)]
    pub fn next_document(
        issuer: Option<String>,
        domain: Option<String>,
        material: &str,
    ) -> Result<Option<String>, Error> {
        Ok(match discover(issuer, domain, material, false)? {
            Err(Unanchored::Missing(url)) => Some(url),
            _ => None,
        })
    }

    /// Without `client_id`, any audience passes. `against` is JSON.
    pub fn verify(
        &self,
        kind: Kind,
        jws: String,
        client_id: Option<String>,
        subject: Option<String>,
        now_millis: f64,
        against: Option<String>,
    ) -> Result<Promise, Error> {
        let comparison = comparison(kind, against.as_deref())?;
        let keys = Rc::clone(&self.0);
        Ok(future_to_promise(async move {
            let check = Check {
                backend: &Backend,
                keys: &keys,
                audience: client_id.as_deref().map_or(Audience::Anyone, Audience::Client),
                subject: subject.as_deref(),
                now: Instant(now_millis as u64),
            };
            let outcome = match &comparison {
                Comparison::Agreement(beside) => {
                    check.agreement(&jws, beside.as_ref()).await.map(|valid| valid.signed)
                }
                Comparison::Request(held) => {
                    check.request(&jws, held.as_ref()).await.map(|valid| valid.signed)
                }
                Comparison::Receipt(expected) => {
                    check.receipt(&jws, expected.as_ref()).await.map(|valid| valid.signed)
                }
            };
            outcome.map_or_else(invalid, valid)
        }))
    }
}

/// The verdict on a message that no key could make valid, and otherwise `undefined`.
#[wasm_bindgen(js_name = refuseWithoutKeys)]
pub fn refuse_without_keys(kind: Kind, jws: &str) -> Result<JsValue, JsValue> {
    let typ = match kind {
        Kind::Agreement => Agreement::TYP,
        Kind::Request => CompanyRequest::TYP,
        Kind::Receipt => Receipt::TYP,
    };
    match read_header(jws, typ) {
        Ok(_) => Ok(JsValue::UNDEFINED),
        Err(fault) => invalid(fault),
    }
}

#[derive(Serialize)]
struct ValidVerdict {
    valid: bool,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    claims: JsValue,
}

#[derive(Serialize)]
struct InvalidVerdict {
    valid: bool,
    error: &'static str,
    description: String,
}

/// JavaScript parses the signed text itself, so the caller gets every claim in its signed order.
fn valid(signed: Verified) -> Result<JsValue, JsValue> {
    let claims = JSON::parse(str::from_utf8(signed.payload()).unwrap_or_default())?;
    Ok(to_js(&ValidVerdict { valid: true, claims })?)
}

fn invalid(Fault { reason, description }: Fault) -> Result<JsValue, JsValue> {
    Ok(to_js(&InvalidVerdict { valid: false, error: reason.code(), description })?)
}

fn misuse(message: &str) -> Error {
    TypeError::new(message).into()
}

fn object(option: &str, json: &str) -> Result<Value, Error> {
    parse_object(json.as_bytes()).map_err(|error| misuse(&format!("{option}: {error}")))
}

pub fn anchor(
    issuer: Option<String>,
    domain: Option<String>,
    saved: Option<Anchor>,
) -> Result<Anchor, Error> {
    match (issuer, domain, saved) {
        (Some(issuer), None, _) => Ok(Anchor::issuer(&issuer)),
        (None, Some(domain), _) => Anchor::domain(&domain).ok_or_else(|| {
            misuse("domain must be a host like shop.example, in ASCII (xn--) and without a path")
        }),
        (None, None, Some(saved)) => Ok(saved),
        _ => Err(misuse("name the company with exactly one of issuer and domain")),
    }
}

pub fn documents(material: &str, saved: bool) -> Result<Documents, Error> {
    let material = object("material", material)?;
    Ok(if saved { Documents::saved(material) } else { Documents::live(material) })
}

fn discover(
    issuer: Option<String>,
    domain: Option<String>,
    material: &str,
    saved: bool,
) -> Result<Result<RelationshipKeys, Unanchored>, Error> {
    let documents = documents(material, saved)?;
    Ok(RelationshipKeys::discover(&anchor(issuer, domain, documents.anchor())?, &documents))
}

fn comparison(kind: Kind, against: Option<&str>) -> Result<Comparison, Error> {
    Ok(match kind {
        // The company wrote the entry, so an unreadable one fails the comparison and throws nothing.
        Kind::Agreement => Comparison::Agreement(
            against.map(|entry| parse_object(entry.as_bytes()).unwrap_or_default()),
        ),
        Kind::Request => Comparison::Request(against.map(held_agreement).transpose()?),
        Kind::Receipt => Comparison::Receipt(against.map(expected_answer).transpose()?),
    })
}

fn held_agreement(json: &str) -> Result<HeldAgreement, Error> {
    let entry = object("agreement", json)?;
    if let Some(jws) = entry.get("agreement").and_then(Value::as_str) {
        return Ok(HeldAgreement::Signed { jws: jws.trim_ascii().to_owned(), beside: Some(entry) });
    }
    parse_object(json.as_bytes()).map(HeldAgreement::Verified).map_err(|_| {
        misuse("agreement must be a JWS, an entry of relationships[], or verifyAgreement's claims")
    })
}

/// Unknown members are refused, because a misspelt one would silently skip its comparison.
fn expected_answer(json: &str) -> Result<ExpectedAnswer, Error> {
    let refuse = || misuse("expected takes only the strings alert_id, decision and rel");
    let members = object("expected", json)?;
    let mut expected = ExpectedAnswer::default();
    for (name, value) in members.as_object().filter(|it| !it.is_empty()).ok_or_else(refuse)? {
        let member = match name.as_str() {
            // The reply calls this member `alert_id`, and the receipt calls it `alert`.
            "alert_id" | "alert" => &mut expected.alert,
            "decision" => &mut expected.decision,
            "rel" => &mut expected.rel,
            _ => return Err(refuse()),
        };
        *member = Some(value.as_str().ok_or_else(refuse)?.to_owned());
    }
    Ok(expected)
}
