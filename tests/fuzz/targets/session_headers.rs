//! Poppy's headers: a session's header and claims, its delegation's, `Poppy-Version` and `Authorization`.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use vxp_fuzz::testing::ISSUER;
use vxp_fuzz::{CLIENT, COMPANY, Credulous, Example, NOW, compact_jws, jwk, lines};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::company::Company;
use vxp_relationship::jose::{ready, sha256_base64url};
use vxp_relationship::oauth::client::Metadata;
use vxp_relationship::oauth::dpop::Call;
use vxp_relationship::oauth::sign_in::{SignInToken, presented_token};
use vxp_relationship::poppy::session::{Presented, require_version};

const URL: &str = "https://shop.example/e/shop/poppy/c";
/// In the session's header, this stands for the delegation as a JWS.
const DELEGATION: &str = "#delegation";

vxp_fuzz::start_from!(examples);

fuzz_target!(|input: &[u8]| COMPANY.with(|company| {
    authenticate(company, input);
}));

fn authenticate(company: &Company, input: &[u8]) -> Option<()> {
    let [header, claims, delegation_header, delegation_claims, version, authorization] =
        lines(input);
    let text = |line| serde_json::from_slice::<String>(line).ok();
    require_version(text(version).as_deref()).ok()?;
    let authorization = text(authorization);
    let access_token = presented_token(authorization.as_deref()).ok()?;
    assert!(access_token.is_none_or(|token| SignInToken::open(company, token, NOW).is_err()));

    let delegation = compact_jws(delegation_header, delegation_claims);
    let header = str::from_utf8(header).ok()?.replace(DELEGATION, &delegation);
    let jws = compact_jws(header.as_bytes(), claims);
    let presented = Presented::parse(Some(&jws)).ok()?;
    let document = json!({
        "client_id": CLIENT, "token_endpoint_auth_method": "private_key_jwt", "jwks": {"keys": [jwk()]},
    });
    let client = Metadata::read(CLIENT, document).unwrap().into_client(None).unwrap();
    let vouched = ready(presented.verify_delegation(&Credulous, &client))?;
    let call = Call { method: "POST", url: URL, access_token };
    let session = ready(presented.verify(&Credulous, company, vouched, &call, NOW))?.ok()?;

    assert!(NOW < session.jti.until && session.jti.until <= NOW.plus_seconds(4 * MINUTE));
    assert!((1..=255).contains(&session.party.sub.len()));
    let [claims, delegation]: [Value; 2] =
        [serde_json::from_slice(claims).ok()?, serde_json::from_slice(delegation_claims).ok()?];
    assert_eq!(delegation["iss"], session.party.client_id);
    assert_eq!(claims["aud"], ISSUER);
    assert_eq!(claims["ath"], json!(access_token.map(sha256_base64url)));
    Some(())
}

fn examples() -> Vec<Example> {
    let (now, kid) = (NOW.seconds(), &jwk()["kid"]);
    let example = |token: Option<&str>| {
        vec![
            json!({"alg": "ES256", "typ": "poppy-session+jwt", "kid": kid, "poppy_dlg": DELEGATION}),
            json!({
                "iss": CLIENT, "aud": ISSUER, "sid": "s", "sub": "p", "jti": "j", "iat": now,
                "htm": "POST", "htu": URL, "ath": token.map(sha256_base64url),
            }),
            json!({"alg": "ES256", "typ": "poppy-delegation+jwt", "kid": kid}),
            json!({"iss": CLIENT, "cnf": {"jwk": jwk()}, "iat": now, "exp": now + 60, "jti": "j"}),
            json!("1.0"),
            json!(token.map(|token| format!("Bearer {token}"))),
        ]
    };
    vec![example(None), example(Some("token"))]
}
