//! The Worker build. It does the I/O that the core's rules ask for, and decides nothing itself.

mod backend;
mod clients;
mod command;
mod consents;
mod deployment;
mod hosted;
mod http;
mod idempotency_key;
mod identity;
mod intl;
mod log;
mod objects;
mod outbound;
mod overview;
mod platform;
mod routes;

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use deployment::Edge;
use objects::Object;
use platform::{Env, Lifetime, ObjectMemory, ObjectState};

#[wasm_bindgen(raw_module = "../edge/instance.ts")]
extern "C" {
    #[wasm_bindgen(js_name = replaceInstance)]
    fn replace_instance();
}

#[wasm_bindgen(start)]
fn start() {
    // No input should get here. If one does, later requests get a new instance.
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(ToString::to_string);
        log::Log { request_id: None }.error("panic", serde_json::json!({"at": at}));
        replace_instance();
    }));
}

/// The same at every call from JavaScript, unless earlier wasm was cut off before it returned.
#[wasm_bindgen(js_name = stackPosition)]
pub fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// The path of the configured issuer. Throws, naming the field, if the configuration has a mistake.
#[wasm_bindgen(js_name = checkConfig)]
pub fn check_config(config: &str) -> Result<String, JsError> {
    let config = deployment::parse_config(config).map_err(|cause| JsError::new(&cause))?;
    Ok(config.issuer_parts().1.to_owned())
}

#[wasm_bindgen(js_name = handleRequest)]
pub async fn handle_request(
    config: JsString,
    env: Env,
    lifetime: Lifetime,
    request: web_sys::Request,
) -> Result<web_sys::Response, JsValue> {
    let request_id = platform::random_text().unwrap_or_default();
    let edge = Edge::new(&config, env, lifetime, request_id.clone());
    routes::respond(edge, request, request_id).await.into_response()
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
    let served = async {
        // The message has its request's id.
        let object = Object::new(&config, env, state, memory, String::new())?;
        object.ensure_armed()?;
        object.serve(&name, &message).await
    };
    Ok(objects::answer(served.await)?)
}

/// The alarm's work. If it throws, the object's class tries again later, for as long as it takes.
#[wasm_bindgen(js_name = wakeObject)]
pub async fn wake_object(
    config: JsString,
    env: Env,
    state: ObjectState,
    memory: ObjectMemory,
) -> Result<(), JsError> {
    let woken = async {
        // A deployment that cannot work now fails here, before any timer is touched.
        let object = Object::new(&config, env, state, memory, platform::random_text()?)?;
        object.edge.require_sealing_key().await?;
        object.wake().await
    };
    woken.await.map_err(|error| JsError::new(&error.description))
}
