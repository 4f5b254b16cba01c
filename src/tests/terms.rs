use proptest::prelude::*;
use serde_json::{Value, json};

use super::seeded;
use super::world::{World, code};
use crate::clock::DAY;
use crate::error::Code;
use crate::oauth::client::Metadata;
use crate::oauth::details::{CAPABILITY_TYPE, Details, RELATIONSHIP_TYPE};
use crate::testing::{CAPABILITY, NOTICE, QUESTION, company};

#[test]
fn r1_refuses_what_is_unpublished_or_malformed_and_says_why() {
    let relationship =
        |more| crate::json::merged(json!({"type": RELATIONSHIP_TYPE, "actions": [NOTICE]}), more);
    for (details, cause) in [
        (json!({}), "JSON array"),
        (json!([]), "asks for nothing"),
        (json!([{"type": "payment"}]), "its type"),
        (json!([relationship(json!({"actions": ["order.spam"]}))]), "order.spam"),
        (json!([relationship(json!({"actions": []}))]), "at least one action"),
        (json!([relationship(json!({"limits": {"max_per_day": 0}}))]), "1 or more"),
        (json!([relationship(json!({"limits": {"max_per_day": 1.5}}))]), "limits.max_per_day"),
        (json!([relationship(json!({"limits": {"max_per_hour": 1}}))]), "max_per_hour"),
        (json!([relationship(json!({})), relationship(json!({}))]), "[1]: a request asks for one"),
        (json!([{"type": CAPABILITY_TYPE, "actions": [CAPABILITY]}]), "identifier"),
    ] {
        let error = Details::parse(&company().config, &details.to_string()).unwrap_err();
        assert_eq!(error.code, Code::InvalidAuthorizationDetails);
        assert!(error.description.contains(cause), "{details}: {}", error.description);
    }
}

#[test]
fn r2_wants_an_inbox_on_the_client_s_own_origin() {
    let id = "https://agent.example/agent.json";
    let accepts = |inbox_uri: Value| {
        let document = json!({
            "client_id": id, "token_endpoint_auth_method": "private_key_jwt", "jwks": {"keys": []},
            "extensions": {"vxpprotocol.org/relationship": {"inbox_uri": inbox_uri}},
        });
        Metadata::read(id, document)
            .unwrap()
            .into_client(None)
            .unwrap()
            .inbox(&company().config)
            .is_ok()
    };
    assert!(accepts(json!("https://AGENT.example:443/inbox")));
    for elsewhere in [
        "https://agent.example:8443/",
        "https://agent.example.net/",
        "http://agent.example/",
        "/inbox",
    ] {
        assert!(!accepts(json!(elsewhere)), "{elsewhere}");
    }
    assert!(!accepts(Value::Null));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn r1_lowers_limits_to_the_ceilings_and_never_raises_them(
        per_day in prop_oneof![1..20u64, 1..u64::MAX],
        seconds in prop_oneof![1..100 * DAY, 1..u64::MAX],
    ) {
        let limits = json!({"max_per_day": per_day, "duration_seconds": seconds});
        let details = json!([{"type": RELATIONSHIP_TYPE, "actions": [NOTICE], "limits": limits}]);
        let limits = World::new().asked(details).details.relationship.unwrap().limits;
        prop_assert_eq!(u64::from(limits.max_per_day), per_day.min(10));
        prop_assert_eq!(limits.duration_seconds, seconds.min(90 * DAY));
    }

    #[test]
    fn the_person_can_narrow_and_never_widen(
        actions in prop::sample::subsequence(vec![NOTICE, QUESTION], 0..=2),
        per_day in 0..8u32,
        seconds in 0..200u64,
    ) {
        let world = World::new();
        let limits = json!({"max_per_day": 4, "duration_seconds": 100});
        let asked = world.asked(json!([{"type": RELATIONSHIP_TYPE, "actions": [NOTICE], "limits": limits}]));
        let chosen = json!({"actions": actions, "limits": {"max_per_day": per_day, "duration_seconds": seconds}});
        let decision = world.decision(asked, chosen.clone());
        if actions == [NOTICE] && (1..=4).contains(&per_day) && (1..=100).contains(&seconds) {
            prop_assert_eq!(&json!(decision.unwrap().to_summary().relationship), &chosen);
        } else {
            prop_assert_eq!(code(decision), Some(Code::InvalidRequest));
        }
    }
}
