//! A header, a payload and an unsigned relationship entry, read as every kind of JWS that we take.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use vxp_fuzz::testing::ISSUER;
use vxp_fuzz::{CLIENT, COMPANY, Credulous, Example, NOW, compact_jws, jwk, lines};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::company::Company;
use vxp_relationship::guard::Spend;
use vxp_relationship::jose::{Algorithm, Unverified, base64url, from_base64url, ready};
use vxp_relationship::json::merged;
use vxp_relationship::oauth::assertion::{self, Role};
use vxp_relationship::oauth::dpop;
use vxp_relationship::verify::{Anchor, Audience, Check, HeldAgreement, RelationshipKeys};

vxp_fuzz::start_from!(examples);

fuzz_target!(|input: &[u8]| COMPANY.with(|company| {
    let [header, payload, beside] = lines(input);
    if let Ok(text) = serde_json::from_slice::<String>(header) {
        has_one_spelling(&text);
    }
    let (keys, jws) = (&company.secrets.relationship_keys, compact_jws(header, payload));
    read_as_the_company(company, &jws);
    let keys = RelationshipKeys::given(Anchor::issuer(ISSUER), &keys.jwks()).unwrap();
    read_as_an_agent(&keys, &jws, serde_json::from_slice(beside).ok());
}));

fn has_one_spelling(text: &str) {
    if Unverified::parse(text).is_ok() {
        let segments = text.split('.').map(|segment| base64url(from_base64url(segment).unwrap()));
        assert_eq!(segments.collect::<Vec<_>>().join("."), text);
    }
}

fn is_soon_forgotten(jti: &Spend) {
    assert!(NOW < jti.until && jti.until <= NOW.plus_seconds(8 * MINUTE));
}

fn read_as_the_company(company: &Company, jws: &str) {
    let url = format!("{ISSUER}/oauth/token");
    let call = dpop::Call { method: "POST", url: &url, access_token: None };
    if let Some(Ok(proof)) = ready(dpop::verify(&Credulous, company, Some(jws), call, NOW)) {
        is_soon_forgotten(&proof.jti);
    }
    let Ok(unverified) = Unverified::parse(jws) else { return };
    let key = company.secrets.relationship_keys.current.public();
    let Some(Ok(verified)) = ready(unverified.verify(&Credulous, &Algorithm::ALL, [key])) else {
        return;
    };
    for role in [Role::Client, Role::User] {
        if let Ok(asserted) = assertion::check(company, role, CLIENT, &verified, NOW) {
            is_soon_forgotten(&asserted.jti);
        }
    }
}

fn read_as_an_agent(keys: &RelationshipKeys, jws: &str, beside: Option<Value>) {
    let audience = Audience::Client(CLIENT);
    let check = Check { backend: &Credulous, keys, audience, subject: None, now: NOW };
    if let Some(Ok(agreement)) = ready(check.agreement(jws, beside.as_ref())) {
        assert!(agreement.claims.iss == ISSUER && agreement.claims.exp > NOW.seconds());
    }
    let held = beside.and_then(|it| serde_json::from_value(it).ok()).map(HeldAgreement::Verified);
    if let (Some(Ok(request)), Some(HeldAgreement::Verified(agreement))) =
        (ready(check.request(jws, held.as_ref())), &held)
    {
        assert!(agreement.actions.contains(&request.claims.action));
    }
    ready(check.receipt(jws, None));
}

fn examples() -> Vec<Example> {
    let (now, end) = (NOW.seconds(), NOW.plus_seconds(MINUTE));
    let header = |typ: &str| json!({"alg": "ES256", "typ": typ, "kid": jwk()["kid"], "jwk": jwk()});
    let claims = |more| {
        let usual = json!({"iss": ISSUER, "aud": CLIENT, "sub": "p", "rel": "r", "jti": "j"});
        merged(merged(usual, json!({"iat": now, "exp": end.seconds()})), more)
    };
    let terms = json!({"actions": ["a.b"], "limits": {"max_per_day": 2}});
    let entry = merged(terms.clone(), json!({"relationship_id": "r", "expires_at": end.rfc3339()}));
    let request = json!({"action": "a.b", "content": {"summary": "s"}});
    let receipt = json!({"alert": "a", "order_ref": "o", "decision": "d", "answered_at": now});
    let assertion = json!({"iss": CLIENT, "sub": CLIENT, "aud": ISSUER, "nbf": now});
    let proof = json!({"htm": "POST", "htu": format!("{ISSUER}/oauth/token?q"), "ath": "a"});
    vec![
        vec![header("vxp-relationship+jwt"), claims(terms.clone()), entry],
        vec![header("vxp-company-request+jwt"), claims(request), claims(terms)],
        vec![header("vxp-reply-receipt+jwt"), claims(receipt)],
        vec![header("JWT"), claims(assertion)],
        vec![header("dpop+jwt"), claims(proof)],
        vec![json!(compact_jws(br#"{"alg":"ES256"}"#, b"{}"))],
    ]
}
