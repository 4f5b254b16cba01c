//! Packages that hold, with every kind of statement, disclosures and a log among them.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use vxp_fuzz::testing::ISSUER;
use vxp_fuzz::{Example, jwk};
use vxp_relationship::jose::base64url;
use vxp_relationship::json::merged;
use vxp_relationship::proof::{Kind, Role, STATEMENT_TYP, digest};

fn url(path: &str) -> String {
    format!("{ISSUER}/{path}")
}

fn header(typ: &str) -> Value {
    json!({"alg": "ES256", "kid": jwk()["kid"], "typ": typ})
}

fn example(operation: Value, bodies: Vec<(Kind, Value)>) -> Example {
    let log = json!({
        "origin": "log", "jwks_uri": url("o/keys"), "checkpoint_url": url("now"), "consistency_url": url("path"),
    });
    let operator = json!({"issuer": url("o"), "jwks_uri": url("o/keys")});
    let block =
        json!({"company": ISSUER, "jwks_uri": url("o/keys"), "operator": operator, "log": log});
    let docs = json!({
        "https://shop.example/.well-known/oauth-authorization-server/e/shop": {"issuer": ISSUER, "vxp_proof": block},
        url("o/keys"): {"keys": [jwk()]},
    });
    let material = json!({"saved": false, "anchor": {"issuer": ISSUER}, "docs": docs});
    let package = json!({"v": "0.1", "company": ISSUER, "op": "op"});
    let statement = |(seq, (kind, body)): (usize, (Kind, Value))| {
        let own = json!({
            "iss": if kind.signer() == Role::Operator { url("o") } else { ISSUER.into() },
            "kind": kind, "seq": seq, "prev": seq.checked_sub(1).map(|seq| format!("#{seq}")),
            "aud": "agent", "user": "person", "body": body,
        });
        let disclosures = json!([[salt(), "day", 1], [salt(), "here"]]);
        let disclosures = (kind == Kind::ReadBack).then_some(disclosures);
        json!([header(STATEMENT_TYP), merged(package.clone(), own), disclosures])
    };
    let statements = bodies.into_iter().enumerate().map(statement);
    [material, package.clone(), operation].into_iter().chain(statements).collect()
}

fn salt() -> String {
    base64url([0; 32])
}

/// Logs three statements. The log has taken one more leaf since.
fn logged(mut example: Example) -> Example {
    let hash = |parts: &[&[u8]]| Sha256::digest(parts.concat()).to_vec();
    let node = |left: &[u8], right: &[u8]| hash(&[&[1], left, right]);
    let input: Vec<_> = example.iter().map(Value::to_string).collect();
    let leaves: Vec<_> = (super::statements(input.join("\n").as_bytes()).iter())
        .map(|it| hash(&[&[0], &hash(&[&[0; 32], it.trim_end_matches('~').as_bytes()]), &[0; 32]]))
        .collect();
    let (pair, later) = (node(&leaves[0], &leaves[1]), hash(&[]));
    let checkpoint = |size: u8, right: &[u8]| {
        let root = base64url(node(&pair, right));
        json!({"jws": [header("vxp-checkpoint+jwt"), {"origin": "log", "tree_size": size, "root_hash": root}]})
    };
    let path = |hashes: &[&Vec<u8>]| json!({"path": Vec::from_iter(hashes.iter().map(base64url))});
    let paths = [path(&[&leaves[1], &leaves[2]]), path(&[&leaves[0], &leaves[2]]), path(&[&pair])];
    let entries = paths.into_iter().enumerate().map(|(seq, path)| {
        merged(path, json!({"seq": seq, "leaf_index": seq, "salt": salt(), "tag": salt()}))
    });
    example[0]["docs"][url("now")] = checkpoint(4, &node(&leaves[2], &later));
    example[0]["docs"][url("path?first=3&second=4")] = path(&[&leaves[2], &later, &pair]);
    example[1]["log"] = json!({
        "origin": "log", "checkpoint": checkpoint(3, &leaves[2]), "inclusion": Value::from_iter(entries),
    });
    example
}

pub fn all() -> Vec<Example> {
    use Kind::*;
    let shown = json!({
        "company": ISSUER, "operation_id": "op", "revision": 1, "summary": "s", "expires_at": "e",
        "terms": {"day": 1, "to": ["here"], "vxp_salt": salt()}, "user_approval_required": true,
    });
    let cited = json!({"revision": 1, "terms_digest": digest::of_json(&shown).unwrap()});
    let citing = |more| merged(cited.clone(), more);
    let terms = |revision: u8, review: bool| {
        let own = json!({"revision": revision, "read_back_terms": ["day"], "company_review_required": review});
        (Terms, citing(own))
    };
    let observed = json!({"_sd": ["#d0"], "to": [{"...": "#d1"}]});
    let result = digest::of_json(&json!("")).unwrap();
    let corrected = vec![
        (Request, json!({})),
        terms(1, true),
        (UserApproval, citing(json!({"method": "agent_asserted"}))),
        (CompanyReview, citing(json!({"decision": "approved"}))),
        (Execution, cited.clone()),
        (Outcome, citing(json!({"state": "unknown"}))),
        (
            ReadBack,
            json!({"method": "system_read_back", "matches_terms": true, "observed": observed}),
        ),
        (
            Correction,
            json!({"corrects": "#5", "read_back": "#6", "state": "succeeded", "result_summary_digest": result}),
        ),
    ];
    let countered = vec![
        (Request, json!({})),
        terms(1, false),
        (Counter, json!({"base_revision": 1})),
        terms(2, false),
        (Outcome, citing(json!({"revision": 2, "state": "expired"}))),
        (Revocation, json!({"revokes": "#4"})),
    ];
    let cancelled = vec![
        (Request, json!({})),
        terms(1, false),
        (Outcome, citing(json!({"state": "cancelled"}))),
    ];
    vec![
        example(merged(shown, json!({"state": "succeeded"})), corrected),
        example(Value::Null, countered),
        logged(example(Value::Null, cancelled)),
    ]
}
