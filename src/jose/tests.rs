use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

/// RFC 7515, appendix A.3.
const RFC_JWS: &str = "eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.DtEhU3ljbEg8L38VWAfUAqOyKAM6-Xx-F4GawxaepmXFCgfTjDxw5djxLa8ISlSApmWQxfKTUJqPP3-Kg6NU1Q";
const X: &str = "f83OJ3D2xF1Bg8vub9tLe1gHMzV76e8Tus9uPHvRVEU";
const Y: &str = "x_FEzRu9m36HLN_tue659LNpXW6pCyStikYjKIWI5a0";

fn ec(changes: Value) -> Value {
    let mut jwk = json!({"kty": "EC", "crv": "P-256", "x": X, "y": Y});
    jwk.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    jwk
}

fn rsa(bytes: usize) -> Value {
    json!({"kty": "RSA", "n": base64url(vec![0xc1; bytes]), "e": "AQAB"})
}

fn public(jwk: &Value) -> PublicKey {
    Jwk::read(jwk).unwrap().key
}

fn sign(key: &PrivateKey, payload: &str) -> String {
    let unsigned = Unsigned::new("test+jwt", payload.to_owned());
    ready(unsigned.sign(&Portable, key)).flatten().unwrap().as_str().to_owned()
}

fn verify(jws: &str, key: &PublicKey) -> Result<Vec<u8>, JwsError> {
    let message = Unverified::parse(jws)?;
    let verified = ready(message.verify(&Portable, &Algorithm::ALL, [key])).unwrap()?;
    Ok(verified.payload().to_vec())
}

fn with_header(header: impl AsRef<[u8]>) -> String {
    format!("{}.{}", base64url(header), RFC_JWS.split_once('.').unwrap().1)
}

#[test]
fn the_rfcs_example_verifies() {
    assert!(verify(RFC_JWS, &public(&ec(json!({})))).unwrap().starts_with(br#"{"iss":"joe""#));
}

#[test]
fn a_point_off_the_curve_verifies_nothing() {
    assert_eq!(verify(RFC_JWS, &public(&ec(json!({"y": X})))), Err(JwsError::BadSignature));
}

#[test]
fn a_thumbprint_covers_the_required_members_only() {
    let key = public(&ec(json!({"kid": "a", "use": "sig", "alg": "ES256"})));
    // As `jose` calculates it.
    assert_eq!(key.thumbprint(), "oKIywvGUpTVTyxMQ3bwIIeQUudfr_CkLMjCE19ECD-U");
    assert_eq!(key.published().unwrap()["kid"], key.thumbprint());
}

#[test]
fn the_header_cannot_choose_an_unsafe_algorithm() {
    let key = public(&ec(json!({})));
    for (alg, error) in [
        ("none", JwsError::UnsupportedAlgorithm),
        ("HS256", JwsError::UnsupportedAlgorithm),
        ("es256", JwsError::UnsupportedAlgorithm),
        ("RS256", JwsError::UnknownKey),
    ] {
        assert_eq!(verify(&with_header(json!({"alg": alg}).to_string()), &key), Err(error));
    }
    let only_rsa = Unverified::parse(RFC_JWS).unwrap().algorithm(&[Algorithm::Rs256]);
    assert_eq!(only_rsa, Err(JwsError::UnsupportedAlgorithm));
}

#[test]
fn malformed_text_is_refused() {
    for jws in [
        String::new(),
        "a.b".to_owned(),
        format!("{RFC_JWS}.AA"),
        format!("{RFC_JWS}=="),
        format!("{RFC_JWS}\n"),
        RFC_JWS.replace('-', "+"),
        RFC_JWS.replace("NU1Q", "NU1R"),
        with_header(r#"["ES256",null,null,null,null]"#),
        with_header(r#"{"alg":"none","alg":"ES256"}"#),
        with_header(r#"{"alg":"ES256","crit":["b64"]}"#),
        with_header(b"{\"alg\":\"ES256\",\"note\":\"ma\xf1ana\"}"),
        with_header(format!(r#"{{"alg":"ES256","jwk":{}{}}}"#, "[".repeat(5000), "]".repeat(5000))),
        with_header(json!({"alg": "ES256", "pad": "x".repeat(32 * 1024)}).to_string()),
    ] {
        assert!(matches!(Unverified::parse(&jws), Err(JwsError::Malformed(_))), "{jws:.80}");
    }
}

#[test]
fn a_key_set_skips_the_keys_that_cannot_be_used() {
    let keys = json!({"keys": [
        ec(json!({"crv": "P-384"})), ec(json!({"x": "AA"})), ec(json!({"use": "enc"})),
        ec(json!({"d": X})), rsa(128), json!({"kty": "oct", "k": X}), null,
        ec(json!({"kid": "usable"})),
    ]});
    let kids: Vec<_> = KeySet::read(&keys).unwrap().0.into_iter().map(|jwk| jwk.kid).collect();
    assert_eq!(kids, [Some("usable".to_owned())]);
    assert_eq!(KeySet::read(&ec(json!({}))), None);
}

#[test]
fn candidates_fit_the_kid_and_the_algorithm() {
    let keys = [ec(json!({"kid": "a"})), ec(json!({"kid": "b", "alg": "ES384"})), rsa(256)];
    let set = KeySet::read(&json!({"keys": keys})).unwrap();
    let count = |algorithm, kid| set.candidates(algorithm, kid).count();
    assert_eq!(count(Algorithm::Es256, Some("a")), 1);
    assert_eq!(count(Algorithm::Es256, Some("b")), 0);
    assert_eq!(count(Algorithm::Es256, None), 1);
    assert_eq!(count(Algorithm::Ps384, Some("any")), 1);
}

fn any_key() -> impl Strategy<Value = PrivateKey> {
    any::<[u8; 32]>().prop_filter_map("not a scalar", |it| PrivateKey::from_scalar(&it))
}

/// Property tests print their inputs, and the product's keys have no `Debug` so that nothing else does.
impl std::fmt::Debug for PrivateKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.to_json())
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::default();
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..defaults }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn only_the_signing_key_verifies(key in any_key(), other in any_key(), payload in ".*") {
        let stored = PrivateKey::read(&serde_json::from_str(&key.to_json()).unwrap()).unwrap();
        let jws = sign(&stored, &payload);
        prop_assert_eq!(verify(&jws, key.public()), Ok(payload.into_bytes()));
        prop_assert_eq!(verify(&jws, other.public()), Err(JwsError::BadSignature));
    }

    #[test]
    fn no_character_can_change(key in any_key(), at: prop::sample::Index, new in "[-_.A-Za-z0-9]") {
        let jws = sign(&key, r#"{"rel":"rel_1"}"#);
        let mut changed = jws.clone();
        let at = at.index(jws.len());
        changed.replace_range(at..=at, &new);
        prop_assert_eq!(verify(&changed, key.public()).is_ok(), changed == jws);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    /// Each byte string has one spelling, so a message cannot be respelt into a new one.
    #[test]
    fn a_segment_is_read_only_in_its_canonical_form(segment in "[-_+/= AQgw0é]{0,9}") {
        let decoded = from_base64url(&segment);
        let jws = format!("{}.e30.{segment}", base64url(r#"{"alg":"ES256"}"#));
        prop_assert_eq!(Unverified::parse(&jws).is_ok(), decoded.is_some());
        prop_assert!(decoded.is_none_or(|bytes| base64url(bytes) == segment));
    }
}
