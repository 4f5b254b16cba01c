//! The agent's rules, by name. An input holds what a company wrote, so it arrives as JSON text, whose
//! depth the parser bounds. A rule gives its output, or throws its refusal.

use serde_json::Value;
use vxp_relationship::agent::{Refusal, Rule, agreement, company, inbox, message, proposal};
use vxp_relationship::json::parse_object;
use vxp_webcrypto::to_js;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn apply(rule: &str, input: &str) -> Result<JsValue, JsValue> {
    let outcome = match rule {
        "discover" => run::<company::Discover>(input),
        "followRedirect" => run::<company::FollowRedirect>(input),
        "checkClock" => run::<inbox::CheckClock>(input),
        "present" => run::<message::PresentMessage>(input),
        "checkPage" => run::<company::CheckPage>(input),
        "checkGrant" => run::<agreement::CheckGrant>(input),
        "readEnvelope" => run::<inbox::ReadEnvelope>(input),
        "refuseInvalid" => run::<inbox::RefuseInvalid>(input),
        "arrival" => run::<inbox::Arrival>(input),
        "admit" => run::<inbox::TakeMessage>(input),
        "readProposal" => run::<proposal::ReadProposal>(input),
        "checkApproval" => run::<proposal::CheckApproval>(input),
        _ => Err(Refusal::new(500, "unknown_rule", rule)),
    };
    match outcome {
        Ok(output) => Ok(to_js(&output)?),
        Err(refusal) => Err(to_js(&refusal)?),
    }
}

fn run<R: Rule>(input: &str) -> Result<Value, Refusal> {
    parse_object::<R>(input.as_bytes()).map_err(|error| R::unreadable(&error.to_string()))?.apply()
}
