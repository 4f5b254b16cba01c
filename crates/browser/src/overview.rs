//! Rendering for `<vxp-relationships>`.

use serde_wasm_bindgen::from_value;
use vxp_relationship::overview::render;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = renderOverview)]
pub fn render_overview(view: JsValue) -> Result<String, JsError> {
    Ok(render::screen(&from_value(view)?, None).into_string())
}

/// `stopped` names the form field that was pressed, and the `name` and `host` of its agent.
#[wasm_bindgen(js_name = renderOverviewAfterStop)]
pub fn render_overview_after_stop(view: JsValue, stopped: JsValue) -> Result<String, JsError> {
    let view = from_value(view)?;
    let stopped = from_value(stopped)?;
    Ok(render::after_stop(&view, &stopped).into_string())
}
