//! What the wasm builds share of the JavaScript runtime.

#[cfg(feature = "intl")]
pub mod intl;
mod signatures;

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

pub use signatures::WebCrypto;

/// The value as `JSON.parse` would give it: a map is a plain object, and `None` is `null`.
pub fn to_js(value: &impl Serialize) -> Result<JsValue, serde_wasm_bindgen::Error> {
    value.serialize(&Serializer::json_compatible())
}
