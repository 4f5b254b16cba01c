//! Rendering for `<vxp-relationships>`.

use vxp_relationship::json::parse_own;
use vxp_relationship::overview::render;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = renderOverview)]
pub fn render_overview(view: &str) -> Result<String, JsError> {
    Ok(render::screen(&parse_own(view.as_bytes())?, None).into_string())
}

/// `stopped` has the stop's `field`, and its card's `name` and `host`.
#[wasm_bindgen(js_name = renderOverviewAfterStop)]
pub fn render_overview_after_stop(view: &str, stopped: JsValue) -> Result<String, JsError> {
    let view = parse_own(view.as_bytes())?;
    let stopped = serde_wasm_bindgen::from_value(stopped)?;
    Ok(render::after_stop(&view, &stopped).into_string())
}
