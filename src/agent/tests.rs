use serde_json::{Value, json};

use super::company::{CheckPage, Discover};
use super::inbox::{Arrival, TakeMessage};
use super::message::PresentMessage;
use super::{Refusal, Rule};
use crate::clock::{DAY, HOUR, MINUTE};

const START: u64 = 1_800_000_000;

fn apply<R: Rule>(input: Value) -> Result<Value, Refusal> {
    serde_json::from_value::<R>(input).unwrap().apply()
}

/// Offers an inbox that takes two a day each `(signed, arrived)`, and gives which it took.
fn taken(times: &[(u64, u64)]) -> Vec<bool> {
    let claims = |own: Value| {
        let parties = json!({"iss": "i", "aud": "a", "sub": "s", "rel": "r", "jti": "j"});
        crate::json::merged(parties, own)
    };
    let agreement = claims(json!({
        "actions": ["tell"], "limits": {"max_per_day": 2}, "iat": START, "exp": START + 9 * DAY,
    }));
    let mut allowance = Value::Null;
    let offer = |&(signed, arrived): &(u64, u64)| {
        let request = json!({"action": "tell", "content": {}, "iat": START + signed, "exp": 0});
        let outcome = apply::<TakeMessage>(json!({
            "request": claims(request), "agreement": agreement, "state": "active",
            "is_replay": false, "allowance": allowance, "now": (START + arrived) * 1000,
        }));
        outcome.map(|admitted| allowance = admitted["allowance"].clone()).is_ok()
    };
    times.iter().map(offer).collect()
}

#[test]
fn a_delayed_delivery_is_not_held_against_the_company() {
    let late = 50 * MINUTE;
    let times = [(9, 9), (0, late), (DAY - 1, DAY - 1), (DAY, DAY), (DAY + 9, DAY + 9)];
    assert_eq!(taken(&times), [true, true, false, true, true]);
}

#[test]
fn backdating_does_not_free_the_limit() {
    let now = 5 * DAY;
    let times = [(0, now), (DAY, now), (2 * DAY, now), (now + 22 * HOUR, now + 22 * HOUR)];
    assert_eq!(taken(&times), [true, true, false, false]);
}

#[test]
fn a_logged_message_arrived_between_the_last_read_and_now() {
    for (stated, counted) in [
        (json!("1970-01-01T00:00:05Z"), 5000),
        (json!("1970-01-01T00:00:01Z"), 2000),
        (json!("2030-01-01T00:00:00Z"), 9000),
        (json!(7), 9000),
    ] {
        let input = json!({"created_at": stated, "last_read": 2000, "now": 9000});
        assert_eq!(apply::<Arrival>(input), Ok(json!(counted)));
    }
}

#[test]
fn a_message_has_one_state_whatever_else_is_true_of_it() {
    let ended_at = |seconds: u64| json!(["revoked_by_person", seconds * 1000]);
    let review = |state: &str, reason: &str| json!({"state": state, "reason": reason});
    for (facts, expected) in [
        (json!({"now": 0}), "open"),
        (json!({}), "expired"),
        (json!({"ended": ended_at(4)}), "ended"),
        (json!({"ended": ended_at(6)}), "expired"),
        (json!({"reported": "cancelled", "ended": ended_at(4)}), "withdrawn"),
        (json!({"reported": "cancelled", "is_replaced": true}), "replaced"),
        (json!({"has_receipt": true, "is_replaced": true, "ended": ended_at(4)}), "answered"),
        (json!({"reported": "already_answered"}), "answered"),
        (json!({"review": review("failed", "review_denied")}), "answered"),
        (json!({"review": review("cancelled", "relationship_revoked")}), "ended"),
    ] {
        let content = json!({"expires_at": "1970-01-01T00:00:05Z"});
        let usual =
            json!({"content": content, "has_receipt": false, "is_replaced": false, "now": 9000});
        let shown = apply::<PresentMessage>(crate::json::merged(usual, facts.clone())).unwrap();
        assert_eq!(shown["state"], expected, "{facts}");
    }
}

fn discover(origin: &str, domain: &str, docs: Value) -> Result<Value, Refusal> {
    let material = json!({"docs": docs});
    apply::<Discover>(
        json!({"domain": domain, "via": "inbox", "origin": origin, "material": material}),
    )
}

#[test]
fn only_an_agent_on_loopback_looks_for_a_company_there() {
    for domain in ["127.0.0.1:9", "localhost", "10.0.0.1", "intranet", "[::1]", "0x7f.1"] {
        let refusal = discover("https://agent.example", domain, json!({})).unwrap_err();
        assert_eq!(refusal.error, "company_not_found", "{domain}");
    }
    let first = discover("http://127.0.0.1:8", " http://LocalHost:9/ ", json!({}));
    assert_eq!(first, Ok(json!({"missing": "http://localhost:9/.well-known/vxp.json"})));
}

#[test]
fn a_public_company_cannot_name_a_private_endpoint() {
    let issuer = "https://shop.example";
    let with = |endpoint: &str, token_endpoint: &str| {
        let docs = json!({
            "https://shop.example/.well-known/vxp.json": {
                "protocol": "vxp", "version": "0.1", "organization": {"domain": "shop.example"},
                "issuer": issuer, "endpoint": endpoint,
            },
            "https://shop.example/.well-known/oauth-authorization-server": {
                "issuer": issuer, "token_endpoint": token_endpoint,
                "device_authorization_endpoint": issuer,
                "vxp_proof": {"domains": ["shop.example"]},
                "vxp_relationship": {"company_initiated_actions": ["tell"]},
            },
        });
        discover("http://127.0.0.1:8", "shop.example", docs).is_ok()
    };
    assert!(with(issuer, issuer));
    for private in ["http://127.0.0.1:9", "https://10.0.0.1", "http://shop.example"] {
        assert!(!with(private, issuer) && !with(issuer, private), "{private}");
    }
}

#[test]
fn the_person_is_sent_only_to_the_companys_own_pages() {
    for (url, native, poppy) in [
        ("https://id.example/consent?code=1#top", true, true),
        ("https://shop.example/a", false, true),
        ("https://Login.Shop.example/a", false, true),
        ("https://myshop.example/a", false, false),
        ("https://id.example@evil.example/", false, false),
        ("https://evil.example?.id.example", false, false),
        ("http://id.example/a", false, false),
        ("javascript:alert(1)", false, false),
    ] {
        let allowed = |via| {
            let (issuer, domain) = ("https://id.example/t1", "shop.example");
            apply::<CheckPage>(json!({"url": url, "via": via, "issuer": issuer, "domain": domain}))
        };
        assert_eq!((allowed("inbox").is_ok(), allowed("poppy").is_ok()), (native, poppy), "{url}");
    }
}
