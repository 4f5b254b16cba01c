//! Rendering for the elements. A form's fields are names and values in turn.

use vxp_relationship::consent::form::{ConsentChoice, Fields};
use vxp_relationship::consent::render;
use vxp_relationship::consent::view::{Prompt, View};
use vxp_webcrypto::to_js;
use wasm_bindgen::prelude::*;

fn read_view(view: JsValue) -> Result<View, JsError> {
    Ok(serde_wasm_bindgen::from_value(view)?)
}

fn prompt(view: &View) -> Result<&Prompt, JsError> {
    view.prompt.as_ref().ok_or_else(|| JsError::new("the view is not pending"))
}

fn read_fields(flat: Vec<String>) -> Fields {
    let mut flat = flat.into_iter();
    Fields(std::iter::from_fn(|| flat.next().zip(flat.next())).collect())
}

#[wasm_bindgen(js_name = renderConsent)]
pub fn render_consent(
    view: JsValue,
    sign_in_url: Option<String>,
    fields: Vec<String>,
    problem: &str,
) -> Result<String, JsError> {
    let asides = serde_wasm_bindgen::from_value(view.clone())?;
    let (view, fields) = (read_view(view)?, read_fields(fields));
    Ok(render::screen_with(&view, &asides, sign_in_url.as_deref(), &fields, problem).into_string())
}

#[wasm_bindgen(js_name = renderOutcome)]
pub fn render_outcome(
    view: JsValue,
    approved: bool,
    relationship: bool,
) -> Result<String, JsError> {
    let view = read_view(view)?;
    Ok(render::outcome(&view.locale, prompt(&view)?, approved, relationship).into_string())
}

/// Gives `{Ok: decision}`, or `{Err: sentence}` when the person has more to do.
#[wasm_bindgen(js_name = readDecision)]
pub fn read_decision(view: JsValue, fields: Vec<String>) -> Result<JsValue, JsError> {
    let view = read_view(view)?;
    Ok(to_js(&ConsentChoice::read(prompt(&view)?, &read_fields(fields)))?)
}
