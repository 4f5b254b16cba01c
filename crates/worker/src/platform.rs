//! The parts of the Workers runtime that we use. Each call that can throw returns a `Result`.

use js_sys::{Array, Function, Map, Promise};
use vxp_relationship::error::Error;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type Env;
    #[wasm_bindgen(method, indexing_getter)]
    pub fn binding(this: &Env, name: &str) -> JsValue;

    /// A request's context or an object's state: whatever keeps background work alive.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type Lifetime;
    #[wasm_bindgen(method, catch, js_name = waitUntil)]
    pub fn wait_until(this: &Lifetime, work: &Promise) -> Result<(), JsValue>;

    pub type Namespace;
    #[wasm_bindgen(method, catch)]
    pub fn jurisdiction(this: &Namespace, name: &str) -> Result<Namespace, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getByName)]
    pub fn get_by_name(this: &Namespace, name: &str) -> Result<Stub, JsValue>;

    pub type Stub;
    #[wasm_bindgen(method, catch)]
    pub fn ask(this: &Stub, name: &str, message: &str) -> Result<Promise, JsValue>;

    #[derive(Clone)]
    #[wasm_bindgen(extends = Lifetime, typescript_type = "object")]
    pub type ObjectState;
    #[wasm_bindgen(method, getter)]
    pub fn storage(this: &ObjectState) -> Storage;

    #[derive(Clone)]
    pub type Storage;
    #[wasm_bindgen(method, getter)]
    pub fn sql(this: &Storage) -> Sql;
    #[wasm_bindgen(method, catch, js_name = transactionSync)]
    pub fn transaction(
        this: &Storage,
        body: &mut dyn FnMut() -> Result<(), JsValue>,
    ) -> Result<(), JsValue>;
    /// Sets the alarm. It is stored together with the writes around it, so there is nothing to await.
    #[wasm_bindgen(method, catch, js_name = setAlarm)]
    pub fn set_alarm(this: &Storage, at: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = deleteAll)]
    pub fn delete_all(this: &Storage) -> Result<Promise, JsValue>;

    pub type Sql;
    #[wasm_bindgen(method, catch, variadic)]
    pub fn exec(this: &Sql, query: &str, bindings: &[JsValue]) -> Result<Cursor, JsValue>;
    #[wasm_bindgen(method, getter, js_name = databaseSize)]
    pub fn database_size(this: &Sql) -> f64;

    pub type Cursor;
    #[wasm_bindgen(method, catch, js_name = toArray)]
    pub fn rows(this: &Cursor) -> Result<Array, JsValue>;

    pub type Row;
    #[wasm_bindgen(method, getter)]
    pub fn key(this: &Row) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn value(this: &Row) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn version(this: &Row) -> u32;

    /// What an object remembers between calls. It lives in JavaScript, to be collected with the object.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type ObjectMemory;
    #[wasm_bindgen(method, getter)]
    pub fn schema(this: &ObjectMemory) -> Option<u32>;
    #[wasm_bindgen(method, setter)]
    pub fn set_schema(this: &ObjectMemory, version: Option<u32>);
    /// The service's `Memory`. Kept here, it survives a replaced wasm instance and ends with the
    /// object.
    #[wasm_bindgen(method, getter)]
    pub fn service(this: &ObjectMemory) -> JsValue;
    #[wasm_bindgen(method, setter)]
    pub fn set_service(this: &ObjectMemory, memory: &JsValue);
    /// For each call that waits in this object, the function that wakes it and what it waits for.
    #[wasm_bindgen(method, getter)]
    pub fn waiters(this: &ObjectMemory) -> Map;

    #[wasm_bindgen(js_name = setTimeout)]
    pub fn set_timeout(callback: &Function, millis: f64) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    pub fn clear_timeout(timer: &JsValue);
}

/// Turns a JavaScript exception into an internal error.
pub fn thrown(exception: JsValue) -> Error {
    let message =
        exception.dyn_ref::<js_sys::Error>().and_then(|error| error.message().as_string());
    Error::internal(message.unwrap_or_else(|| "the runtime threw".into()))
}
