//! A company's documents, a package, an operation, and then a statement on each line.
//!
//! No fuzzer would guess a hash or keep base64 valid, so a statement is `[header, payload, disclosures]`,
//! `#N` stands for the digest of statement N, `#dN` for the hash of a disclosure, and `{"jws": [header,
//! payload]}` for that JWS.

#![no_main]

mod examples;

use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use vxp_fuzz::{Credulous, compact_jws, lines};
use vxp_relationship::jose::{base64url, canonical_json, ready, sha256_base64url, strict_json};
use vxp_relationship::proof::{ProofCheck, digest};
use vxp_relationship::verify::Documents;

vxp_fuzz::start_from!(examples::all);

fuzz_target!(|input: &[u8]| {
    input.split(|byte| *byte == b'\n').for_each(agrees_with_serde);
    verify(input);
});

fn agrees_with_serde(text: &[u8]) {
    let Ok(ours) = strict_json(text) else { return };
    let Ok(canonical) = canonical_json(&ours) else { return };
    assert_eq!(serde_json::from_str::<Value>(&canonical).unwrap(), ours);
    let theirs = serde_json::from_slice(text).ok().and_then(|it| canonical_json(&it).ok());
    assert!(theirs.is_none_or(|theirs| theirs == canonical));
}

fn jws_of(parts: &Value) -> String {
    let text = |part: &Value| canonical_json(part).unwrap_or_else(|_| part.to_string());
    compact_jws(text(&parts[0]).as_bytes(), text(&parts[1]).as_bytes())
}

fn expand(value: &mut Value, names: &[(String, String)]) {
    match value {
        Value::Object(members) if members.contains_key("jws") => {
            *value = jws_of(&members["jws"]).into();
        }
        Value::Object(members) => members.values_mut().for_each(|it| expand(it, names)),
        Value::Array(items) => items.iter_mut().for_each(|it| expand(it, names)),
        Value::String(text) => {
            if let Some((_, meaning)) = names.iter().rfind(|(name, _)| name == text) {
                text.clone_from(meaning);
            }
        }
        _ => {}
    }
}

fn statements(input: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    let mut statement = |(seq, line): (usize, &[u8])| {
        let Ok(mut parts) = serde_json::from_slice::<Value>(line) else {
            return String::from_utf8_lossy(line).into_owned();
        };
        let mut disclosed = String::from("~");
        for (index, disclosure) in parts[2].as_array().into_iter().flatten().enumerate() {
            let mut disclosure = disclosure.clone();
            expand(&mut disclosure, &names);
            let encoded = base64url(disclosure.to_string());
            names.push((format!("#d{index}"), sha256_base64url(&encoded)));
            disclosed += &(encoded + "~");
        }
        expand(&mut parts, &names);
        let jws = jws_of(&parts);
        names.push((format!("#{seq}"), digest::of_bytes(jws.rsplit_once('.').unwrap().0)));
        jws + &disclosed
    };
    input.split(|byte| *byte == b'\n').skip(3).enumerate().map(&mut statement).collect()
}

fn verify(input: &[u8]) -> Option<()> {
    let [material, package, operation] = lines(input);
    let mut material: Value = serde_json::from_slice(material).ok()?;
    let mut package: Value = serde_json::from_slice(package).ok()?;
    expand(&mut material, &[]);
    expand(&mut package, &[]);
    package.as_object_mut()?.entry("statements").or_insert_with(|| statements(input).into());

    let is_saved = material["saved"] == true;
    let documents = if is_saved { Documents::saved(material) } else { Documents::live(material) };
    let anchor = documents.anchor();
    let check = ProofCheck {
        backend: &Credulous,
        anchor: anchor.as_ref(),
        documents: &documents,
        client_id: None,
        operation: str::from_utf8(operation).ok().filter(|text| *text != "null"),
    };
    let verdict = match ready(check.package(&package.to_string()))? {
        Ok(proven) => {
            let was_done = proven.approval.is_some() && proven.executed && proven.read_back;
            assert!(proven.final_state != "succeeded" || was_done);
            proven.to_json()
        }
        Err(failure) => failure.to_json(),
    };
    serde_json::from_str::<Value>(&verdict).unwrap();
    Some(())
}
