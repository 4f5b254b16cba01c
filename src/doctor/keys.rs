//! A deployment's three key sets.

use std::collections::BTreeMap;

use serde_json::Value;

use super::deployment::{Site, answer};
use super::{Exam, Halt, ServerResponse};
use crate::clock::HOUR;
use crate::jose::PrivateKey;
use crate::proof::Signers;
use crate::verify::{Anchor, Metadata, RelationshipKeys};

const SETS: [(&str, &str); 3] = [
    ("relationship", "/vxp_relationship/jwks_uri"),
    ("proof", "/vxp_proof/jwks_uri"),
    ("operator", "/vxp_proof/operator/jwks_uri"),
];
const FROM_THE_WORKER: &str = "Serve the metadata and the key sets from the Worker, unchanged.";

pub(super) fn examine(
    exam: &mut Exam,
    site: &mut Site,
    anchor: &Anchor,
    metadata: &Metadata,
) -> Result<(), Halt> {
    site.follow(exam, FROM_THE_WORKER, |documents| RelationshipKeys::discover(anchor, documents))?;
    site.follow(exam, FROM_THE_WORKER, |documents| Signers::discover(metadata, documents))?;

    let found = exam.findings.len();
    let mut purposes = BTreeMap::new();
    for (purpose, pointer) in SETS {
        let url = metadata.document.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let answer = answer(exam, url)?;
        check_caching(exam, url, answer);
        for kid in key_ids(exam, purpose, &answer.json()) {
            // A key may serve only one purpose (R5).
            if let Some(other) = purposes.insert(kid.clone(), purpose) {
                let text =
                    format!("the key {kid} is among both the {other} and the {purpose} keys");
                exam.fault(text, &replace(purpose));
            }
        }
    }
    if exam.findings.len() == found {
        exam.ok("the relationship, proof and operator keys are anchored and distinct".into());
    }
    Ok(())
}

fn replace(purpose: &str) -> String {
    format!("Run \"vxp keys rotate FILE {purpose}\", retire that key, and deploy the secrets.")
}

fn key_ids(exam: &mut Exam, purpose: &str, key_set: &Value) -> Vec<String> {
    let mut ids = Vec::new();
    for jwk in key_set.get("keys").and_then(Value::as_array).into_iter().flatten() {
        let Some(kid) = PrivateKey::public_part(jwk).map(|key| key.thumbprint()) else { continue };
        if jwk.get("d").is_some() {
            let text = format!("the {purpose} key {kid} is published with its private part");
            exam.fault(text, &replace(purpose));
        } else if jwk.get("kid").and_then(Value::as_str) != Some(&kid) {
            let text = format!("the {purpose} key {kid} does not have that thumbprint as its kid");
            exam.fault(text, FROM_THE_WORKER);
        }
        ids.push(kid);
    }
    if ids.is_empty() {
        exam.fault(format!("there is no P-256 key among the {purpose} keys"), FROM_THE_WORKER);
    }
    ids
}

fn check_caching(exam: &mut Exam, url: &str, answer: &ServerResponse) {
    let directives = answer.header("cache-control").to_ascii_lowercase();
    let lifetimes = directives.split(',').filter_map(|directive| {
        let (name, seconds) = directive.trim().split_once('=')?;
        seconds.parse::<u64>().ok().filter(|_| matches!(name, "max-age" | "s-maxage"))
    });
    if let Some(seconds) = lifetimes.max().filter(|seconds| *seconds > HOUR) {
        exam.warning(
            format!("{url} may be cached for {seconds} seconds, which would hide a new key"),
            "Leave the Worker's Cache-Control header as it is.",
        );
    }
}
