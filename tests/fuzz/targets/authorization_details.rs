//! What an agent asks for, the person's decision and their language, from the request to the evidence.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use vxp_fuzz::testing::{CAPABILITY, NOTICE, QUESTION};
use vxp_fuzz::{CLIENT, COMPANY, Example, NOW, lines};
use vxp_relationship::config::Config;
use vxp_relationship::config::language::negotiate;
use vxp_relationship::consent::compose::compose;
use vxp_relationship::consent::decision::{Decision, Submission};
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::pending::Asked;
use vxp_relationship::consent::render;
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::consent::view::Status;
use vxp_relationship::oauth::details::{CAPABILITY_TYPE, Details, RELATIONSHIP_TYPE};
use vxp_relationship::poppy::utterance::Unlocalized;

vxp_fuzz::start_from!(examples);

fuzz_target!(|input: &[u8]| COMPANY.with(|company| {
    decide(&company.config, input);
}));

fn decide(config: &Config, input: &[u8]) -> Option<()> {
    let [details, submission, language] = lines(input);
    let details = Details::parse(config, str::from_utf8(details).ok()?).ok()?;
    assert!(details.capability_lines().count() <= 10);
    if let Some(terms) = &details.relationship {
        assert!((1..=config.ceilings.max_per_day).contains(&terms.limits.max_per_day));
        assert!((1..=config.ceilings.duration_seconds).contains(&terms.limits.duration_seconds));
        assert!(terms.actions.iter().all(|action| config.action(action).is_some()));
    }

    let asked = Asked {
        client_id: CLIENT.into(),
        client_name: None,
        inbox_uri: None,
        details: details.clone(),
        created_at: NOW,
    };
    let locale = negotiate(config, serde_json::from_slice(language).ok());
    let view = compose(
        config,
        &Unlocalized,
        &asked.request(Some(UserCode::from_random(1))),
        Status::Pending,
        &[],
        &locale,
    );
    assert!(!render::screen(&view, &Fields::default(), "").into_string().contains("<script"));

    let decision = Submission::parse(submission).ok()?.decide(asked, &view, NOW).ok()?;
    serde_json::from_str::<Decision>(&serde_json::to_string(&decision).unwrap()).unwrap();
    let granted = decision.granted()?;
    assert_eq!(granted.capabilities, details.capabilities);
    let (granted, asked) = (granted.relationship.as_ref()?, details.relationship.unwrap());
    assert!(granted.actions.iter().all(|action| asked.actions.contains(action)));
    assert!((1..=asked.limits.max_per_day).contains(&granted.limits.max_per_day));
    assert!((1..=asked.limits.duration_seconds).contains(&granted.limits.duration_seconds));
    Some(())
}

fn examples() -> Vec<Example> {
    let limits = |per_day, seconds| json!({"max_per_day": per_day, "duration_seconds": seconds});
    let details = json!([
        {"type": RELATIONSHIP_TYPE, "identifier": "relationship", "actions": [QUESTION, NOTICE],
         "limits": limits(3, 86400)},
        {"type": CAPABILITY_TYPE, "identifier": "P-1<script>", "actions": [CAPABILITY],
         "limits": {"max_total_clp": 5000}},
    ]);
    let decision = json!({
        "customer_id": "c", "evidence": {"method": "password"}, "approved": true,
        "relationship": {"actions": [NOTICE], "limits": limits(1, 60)},
    });
    vec![vec![details, decision, json!("es-CL,en;q=0.5")]]
}
