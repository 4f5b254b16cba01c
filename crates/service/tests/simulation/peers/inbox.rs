//! The agent's inbox.

use serde_json::{Value, json};
use vxp_relationship::jose::from_base64url;

use crate::platform::Platform;
use crate::seen::{Attempt, Origin, Proposal, Seen, summary_numbers, text, time};

pub fn claims_of(jws: &Value) -> Value {
    let payload = text(jws).split('.').nth(1).unwrap();
    serde_json::from_slice(&from_base64url(payload).unwrap()).unwrap()
}

pub fn note_start(seen: &mut Seen, at: u64, body: &Value) {
    let jws = &body["message"];
    seen.attempts.push(Attempt { at, jws: text(jws).into(), claims: claims_of(jws) });
}

pub fn answer(seen: &mut Seen, platform: &Platform, body: &Value) -> (u16, Value) {
    if platform.fails(10) {
        return (platform.dice.pick(&[400, 429, 500, 503]), json!({}));
    }
    if receive(seen, claims_of(&body["message"])) {
        return (202, json!({}));
    }
    platform.count("redelivery");
    (409, json!({"error": "replayed_jti"}))
}

/// False if the agent has this message already.
pub fn receive(seen: &mut Seen, claims: Value) -> bool {
    if seen.inbox.iter().any(|known| known["jti"] == claims["jti"]) {
        return false;
    }
    let content = &claims["content"];
    if let Some(operation_id) = content.get("operation_id") {
        let mut proposal = Proposal::new(operation_id, Origin::Company(claims.clone()));
        proposal.days.insert(1, summary_numbers(content)[1]);
        seen.proposals.push(proposal);
    }
    seen.deadlines.extend(content.get("expires_at").map(time));
    seen.inbox.push(claims);
    true
}
