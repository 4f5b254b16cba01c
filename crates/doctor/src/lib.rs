//! The build of `vxp doctor`, whose rules a Worker has no use for.

use vxp_relationship::doctor;
use vxp_relationship::json::parse_own;
use wasm_bindgen::prelude::*;

/// `fetched` is JSON, and so is the next [`doctor::Step`].
#[wasm_bindgen]
pub fn examine(typed: &str, as_agent: bool, fetched: &str) -> Result<String, JsError> {
    let step = doctor::examine(typed, as_agent, &parse_own(fetched.as_bytes())?);
    Ok(serde_json::to_string(&step.map_err(|cause| JsError::new(&cause))?)?)
}
