//! The Worker build: the service's host on workerd. It decides nothing.

mod deployment;
mod host;
mod http;
mod object;
mod platform;
mod sql;

use std::rc::Rc;

use js_sys::JsString;
use vxp_service::log::{self, Level};
use vxp_webcrypto::intl::parse_config;
use wasm_bindgen::prelude::*;

use deployment::deployment;
use object::DurableObject;
use platform::{Env, Lifetime, ObjectMemory, ObjectState};

#[wasm_bindgen(raw_module = "../edge/instance.ts")]
extern "C" {
    #[wasm_bindgen(js_name = replaceInstance)]
    fn replace_instance();
}

#[wasm_bindgen(start)]
fn start() {
    // No input should cause a panic. If one does, later requests get a new wasm instance.
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(ToString::to_string);
        let line = log::line(Level::Error, "panic", None, serde_json::json!({"at": at}));
        web_sys::console::error_1(&line.into());
        replace_instance();
    }));
}

/// The current position of the wasm stack. It is the same at every call from JavaScript, unless an
/// earlier call was terminated before it returned.
#[wasm_bindgen(js_name = stackPosition)]
pub fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// The path of the configured issuer. Throws, naming the field, if the configuration has a mistake.
#[wasm_bindgen(js_name = checkConfig)]
pub fn check_config(config: &str) -> Result<String, JsError> {
    let config = parse_config(config).map_err(|cause| JsError::new(&cause))?;
    Ok(config.issuer_parts().1.to_owned())
}

#[wasm_bindgen(js_name = handleRequest)]
pub async fn handle_request(
    config: JsString,
    env: Env,
    lifetime: Lifetime,
    request: web_sys::Request,
) -> Result<web_sys::Response, JsValue> {
    let request = Box::new(http::Request(request));
    http::response(vxp_service::serve_request(deployment(&config, env, lifetime), request).await)
}

/// Runs the call `name` in an object. Its arguments and its result are JSON.
#[wasm_bindgen(js_name = callObject)]
pub async fn call_object(
    config: JsString,
    env: Env,
    state: ObjectState,
    memory: ObjectMemory,
    name: String,
    message: String,
) -> Result<String, JsError> {
    let object = Rc::new(DurableObject { storage: state.storage(), memory });
    let deployment = deployment(&config, env, state.into());
    Ok(vxp_service::serve_call(deployment, object, &name, &message).await?)
}

#[wasm_bindgen(js_name = wakeObject)]
pub async fn wake_object(
    config: JsString,
    env: Env,
    state: ObjectState,
    memory: ObjectMemory,
) -> Result<(), JsError> {
    let object = Rc::new(DurableObject { storage: state.storage(), memory });
    let rung = vxp_service::ring_alarm(deployment(&config, env, state.into()), object).await;
    rung.map_err(|error| JsError::new(&error.description))
}
