//! The border between the agent's rules and JavaScript. A rule's input and output are JSON text, and
//! so is the refusal that it throws.

use serde_json::{Value, json};
use vxp_relationship::agent::{Refusal, Rule, agreement, company, inbox, proposal};
use vxp_relationship::json::parse_object;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn apply(rule: &str, input: &str) -> Result<String, String> {
    let outcome = match rule {
        "discover" => run::<company::Discover>(input),
        "checkPage" => run::<company::CheckPage>(input),
        "checkGrant" => run::<agreement::CheckGrant>(input),
        "readEnvelope" => run::<inbox::ReadEnvelope>(input),
        "refuseInvalid" => run::<inbox::RefuseInvalid>(input),
        "arrival" => run::<inbox::Arrival>(input),
        "admit" => run::<inbox::Admit>(input),
        "readProposal" => run::<proposal::ReadProposal>(input),
        "checkApproval" => run::<proposal::CheckApproval>(input),
        _ => Err(Refusal::new(500, "unknown_rule", rule)),
    };
    outcome.map(|output| output.to_string()).map_err(|refusal| json!(refusal).to_string())
}

fn run<R: Rule>(input: &str) -> Result<Value, Refusal> {
    parse_object::<R>(input.as_bytes()).map_err(|error| R::unreadable(&error.to_string()))?.apply()
}
