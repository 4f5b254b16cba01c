//! Known answers, recomputed from another implementation's data, and the readers against others.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::chain::display_code;
use super::reading::lenient_base64url;
use super::{disclosures, keys, merkle};
use crate::jose::{
    CanonicalError, StrictError, base64url, canonical_json, from_base64url, strict_json,
};
use crate::proof::{STATEMENT_TYP, digest};

const KID: &str = "BNgTa28EKDvkjUDU0tWer3neVtePn5VqxTu_TjS3_Is";

#[test]
fn digests_of_json() {
    let key = json!("4f1c2e8a-9b7d-4c3e-a5f6-0d8b1e2c3a4f");
    assert_eq!(
        digest::of_json(&key).unwrap(),
        "sha-256:LI06bB1wfTDX9V-GGY54OG0P7MPX3RvChv1l9vJkTPA"
    );
    let request = json!({
        "binding": "vxp.request",
        "operation": "pedido.reprogramar_despacho",
        "target": {"order_ref": "P-1042"},
        "parameters": {"delivery_date": "2026-10-28"},
    });
    let expected = "sha-256:mfJleoso5oEyt_pqJS3OtbmYam7cyncRBrAcqbKfIrI";
    assert_eq!(digest::of_json(&request).unwrap(), expected);
}

#[test]
fn display_code_of_a_digest() {
    assert_eq!(display_code("sha-256:17IVSvfzZGerdkYDF8_10SRBOqXc9aiwSdyFTg10oNY"), "693058");
}

#[test]
fn hash_of_a_disclosure() {
    let text = r#"["BCMFaLIwaPnL4lC4QnTEmg","direccion","Calle Ejemplo 100, Santiago"]"#;
    let mut payload = json!({"_sd": ["F_FR5cv5L4F30x6EeyYilQny6ETk88ASHp3qTYLpSZI"]});
    disclosures::apply(&mut payload, &(base64url(text) + "~")).unwrap();
    assert_eq!(payload, json!({"direccion": "Calle Ejemplo 100, Santiago"}));
}

#[test]
fn thumbprint_of_a_key() {
    let jwk = json!({
        "kty": "EC",
        "crv": "P-256",
        "x": "ubPVLdx7CEm6Dv2fb8BNL3-Gc-Viu-3JPWe-oLibMl8",
        "y": "a28HzRKrG-BkEpvD7vRLI0gj3oICZ4E_RhmqPPtJk18",
    });
    assert_eq!(keys::thumbprint(&jwk).unwrap(), KID);
}

#[test]
fn digest_and_leaf_of_a_statement() {
    let agent = "http://localhost:3734/agent.json";
    let request_digest = "sha-256:Jhg_dQY3pRizilT9V8-EWLpf2xgiI9PSSniCv5I1oTY";
    let payload = json!({
        "v": "0.1",
        "kind": "request",
        "iss": "http://localhost:3730/vxp/operator",
        "company": "http://localhost:3730/e/ferreteria-demo",
        "op": "op_wHbfb8mjcZI7",
        "seq": 0,
        "prev": null,
        "iat": 1792708230,
        "aud": agent,
        "user": "usr_0124ef40",
        "body": {"channel": "vxp", "client_id": agent, "request_digest": request_digest},
    });
    let header = json!({"alg": "ES256", "kid": KID, "typ": STATEMENT_TYP});
    let signed = [header, payload].map(|part| base64url(canonical_json(&part).unwrap())).join(".");
    assert_eq!(digest::of_bytes(&signed), "sha-256:MdEdL412KnPOYnTUeT5PTMwrrEWZrhBdpnM0XcPeYZs");

    let signature =
        "z3znzRlb0uVJrRW9qSWtu6QlUembibajYR4Rv98_4bLqurBzhblkl5Nc8WqkQtnR0T526Rz48FLzgioYACyBmA";
    let salt = from_base64url("NbFAbiRNXAcX5C2tUmZfdqT6YHGcIdbTxh4k8jO1kjA").unwrap();
    let tag = from_base64url("Jn1Ql6nHnnTEpmO47cCS1e4DzqPcSo_n9ElRGkDZ-b8").unwrap();
    let leaf = merkle::leaf(&salt, &format!("{signed}.{signature}"), &tag);
    assert_eq!(base64url(leaf), "gPDl8HVoG3uHhCoCDio6fUNXeCGdm3no3Sls1cXQoeY");
}

#[test]
fn canonical_order_is_by_utf16_and_only_controls_are_escaped() {
    let value =
        json!({"\u{fb33}": 1, "😀": [true, null], "a": "\u{8}\u{1f}\u{7f}/\u{2028}\"", "": -3});
    let expected =
        "{\"\":-3,\"a\":\"\\b\\u001f\u{7f}/\u{2028}\\\"\",\"😀\":[true,null],\"\u{fb33}\":1}";
    assert_eq!(canonical_json(&value).unwrap(), expected);
}

#[test]
fn the_first_value_without_a_canonical_form_is_named() {
    let canonical = |text: &str| canonical_json(&strict_json(text.as_bytes()).unwrap());
    for number in ["1.0", "1e3", "1e999", "9007199254740992", "-9007199254740992", "NaN"] {
        assert_eq!(canonical(number), Err(CanonicalError::NumberOutOfProfile), "{number}");
    }
    assert_eq!(canonical("[-9007199254740991, -0]").unwrap(), "[-9007199254740991,0]");
    assert_eq!(canonical(r#"{"b":0.5,"a":"\ud83d"}"#), Err(CanonicalError::LoneSurrogate));
    assert_eq!(canonical(r#""\ud83d\uDE00""#).unwrap(), "\"😀\"");
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let deepest = strict_json(nested(64).as_bytes()).unwrap();
    assert_eq!(canonical_json(&deepest).unwrap(), nested(64));
    assert_eq!(canonical_json(&json!([deepest])), Err(CanonicalError::TooDeep));
    assert_eq!(strict_json(nested(65).as_bytes()), Err(StrictError::TooDeep));
}

#[test]
fn lenient_base64url_takes_either_alphabet() {
    assert_eq!(lenient_base64url("+/ 9=\n"), Some(vec![0xfb, 0xff]));
    assert_eq!([lenient_base64url("AAAAA"), lenient_base64url("AAé")], [None, None]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4096))]

    #[test]
    fn the_strict_reader_has_the_grammar_of_serde(
        text in r#"(\[|\]|\{|\}|,|:| |"a":|"é\\n"|"|\\|\\u0041|0|1|-|\.|null|true){0,7}"#,
    ) {
        match (strict_json(text.as_bytes()), serde_json::from_str::<Value>(&text)) {
            (Ok(ours), Ok(theirs)) if canonical_json(&theirs).is_ok() => {
                prop_assert_eq!(ours, theirs);
            }
            (ours, theirs) => prop_assert_eq!(ours == Err(StrictError::NotJson), theirs.is_err()),
        }
    }
}
