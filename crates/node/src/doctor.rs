//! The rules of `vxp doctor`.

use serde_wasm_bindgen::from_value;
use vxp_relationship::doctor;
use vxp_webcrypto::to_js;
use wasm_bindgen::prelude::*;

/// `fetched` maps each URL to its [`doctor::Fetched`]. Gives the next [`doctor::Step`].
#[wasm_bindgen]
pub fn examine(typed: &str, as_agent: bool, fetched: JsValue) -> Result<JsValue, JsError> {
    let step = doctor::examine(typed, as_agent, &from_value(fetched)?);
    Ok(to_js(&step.map_err(|cause| JsError::new(&cause))?)?)
}
