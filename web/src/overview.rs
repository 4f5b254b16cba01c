//! Rendering for `<vxp-relationships>`.

use vxp_relationship::json::parse_own;
use vxp_relationship::overview::render;
use wasm_bindgen::prelude::*;

/// `revoked` is the field of the revocation to confirm, or empty.
#[wasm_bindgen(js_name = renderOverview)]
pub fn render_overview(view: &str, revoked: &str) -> Result<String, JsError> {
    let revoked = Some(revoked).filter(|field| !field.is_empty());
    Ok(render::screen(&parse_own(view.as_bytes())?, revoked).into_string())
}
