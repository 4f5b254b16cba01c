//! The rules that decide what may be fetched. They are tested here because their refusals concern
//! hosts that no test may contact. Messages are tested in tests/verify, as `jose` signs them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

const DISCOVERY: &str = "https://shop.example/.well-known/vxp.json";
const ISSUER: &str = "https://host.example/e/shop";
const METADATA: &str = "https://host.example/.well-known/oauth-authorization-server/e/shop";
const KEYS: &str = "https://host.example/e/shop/keys";

fn material() -> Value {
    json!({"docs": {
        DISCOVERY: {"protocol": "vxp", "version": "0.1", "issuer": ISSUER,
                    "organization": {"domain": "Shop.example"}},
        METADATA: {"issuer": ISSUER, "vxp_proof": {"domains": ["SHOP.example"]},
                   "vxp_relationship": {"jwks_uri": KEYS}},
        KEYS: {"keys": []},
    }})
}

fn discover(anchor: &Anchor, material: Value) -> Result<(), Unanchored> {
    RelationshipKeys::discover(anchor, &Documents::live(material)).map(drop)
}

fn refusal(url: &str, pointer: &str, value: Value) -> String {
    let mut material = material();
    *material["docs"][url].pointer_mut(pointer).unwrap() = value;
    match discover(&Anchor::domain("shop.example").unwrap(), material) {
        Err(refused @ (Unanchored::Refused(_) | Unanchored::Unusable(..))) => refused.cause(),
        other => panic!("{url} {pointer}: {other:?}"),
    }
}

#[test]
fn a_domain_asks_for_three_documents_in_turn() {
    let anchor = Anchor::domain("shop.example").unwrap();
    let mut fetched = json!({"docs": {}});
    for url in [DISCOVERY, METADATA, KEYS] {
        assert_eq!(discover(&anchor, fetched.clone()), Err(Unanchored::Missing(url.into())));
        fetched["docs"][url] = material()["docs"][url].to_string().into();
    }
    assert_eq!(discover(&anchor, fetched), Ok(()));
}

#[test]
fn a_domain_is_read_as_people_type_it() {
    for typed in ["shop.example", " Shop.Example\n", "HTTPS://shop.example/", "shop.example/"] {
        assert_eq!(Anchor::domain(typed), Some(Anchor::Domain("shop.example".into())), "{typed}");
    }
    for typed in ["", "shop.example/e/shop", "a@shop.example", "shop.example?x", "ñandú.cl"] {
        assert_eq!(Anchor::domain(typed), None, "{typed}");
    }
}

#[test]
fn documents_must_agree_with_the_anchor() {
    for (url, pointer, value, named) in [
        (DISCOVERY, "/version", json!("0.2"), "version"),
        (DISCOVERY, "/organization/domain", json!("other.example"), "organization.domain"),
        (DISCOVERY, "/issuer", json!(7), "issuer"),
        (METADATA, "/issuer", json!("https://host.example/e/other"), "not for"),
        (METADATA, "/vxp_proof/domains", json!(["other.example"]), "vxp_proof.domains"),
        (METADATA, "/vxp_relationship", json!({}), "jwks_uri"),
        (KEYS, "/keys", json!({}), "JWK Set"),
        (KEYS, "", json!("<html>"), "JSON"),
    ] {
        assert!(refusal(url, pointer, value).contains(named), "{url} {pointer}");
    }
}

#[test]
fn keys_must_be_under_the_issuer() {
    for url in [
        "http://host.example/e/shop/keys",
        "https://host.example:443/e/shop/keys",
        "https://host.example.other.example/e/shop/keys",
        "https://host.example@other.example/e/shop/keys",
        "https://host.example/e/shop",
        "https://host.example/e/shop2/keys",
        "https://host.example/e/shop/../other/keys",
        "https://host.example/e/shop/%2E%2e/other/keys",
        "https://host.example/e/shop/..%2Fother/keys",
        "https://host.example/e/shop/..\\other/keys",
        "https://host.example/e/shop/.\t./other/keys",
        "https://host.example/e/shop/keys?company=other",
    ] {
        let cause = refusal(METADATA, "/vxp_relationship/jwks_uri", json!(url));
        assert!(cause.contains("not under the issuer"), "{url}");
    }
}

#[test]
fn a_public_domain_cannot_point_into_the_callers_network() {
    for issuer in [
        "http://localhost:1",
        "https://127.0.0.1",
        "https://0x7f.1",
        "https://[::1]",
        "https://10.0.0.1.",
        "https://app.localhost",
        "https://intranet",
    ] {
        assert!(refusal(DISCOVERY, "/issuer", json!(issuer)).contains("public host"), "{issuer}");
    }
}

#[test]
fn http_is_fetched_only_from_loopback() {
    for (issuer, fetched) in [
        ("http://localhost:1/e", true),
        ("http://[::1]:1", true),
        ("http://shop.example", false),
        ("http://localhost.shop.example", false),
        ("http://localhost:1@shop.example", false),
        ("file:///keys", false),
    ] {
        let step = discover(&Anchor::issuer(issuer), json!({}));
        assert_eq!(matches!(step, Err(Unanchored::Missing(_))), fetched, "{issuer}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// What is under an issuer here is still under it once a real parser has read it.
    #[cfg(feature = "company")]
    #[test]
    fn under_agrees_with_a_full_url_parser(tail in r"(/|\.|\.\.|%2e|%2F|\\|\t|\?|#|@|a|é){0,6}") {
        let url = format!("{ISSUER}/{tail}");
        if ParsedUrl::parse(&url).is_some_and(|it| it.is_under(&ParsedUrl::parse(ISSUER).unwrap())) {
            let parsed = url::Url::parse(&url).unwrap();
            prop_assert_eq!(parsed.as_str(), url);
        }
    }
}
