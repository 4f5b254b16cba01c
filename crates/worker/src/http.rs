//! Requests, responses and fetches, between the runtime's objects and the service's.

use futures_util::future::LocalBoxFuture;
use js_sys::{Array, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use vxp_service::host::{Fetch, Fetched, NoAnswer};
use vxp_service::http::{Incoming, Response};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(raw_module = "../edge/streams.ts")]
extern "C" {
    #[wasm_bindgen(js_name = boundedBody)]
    fn bounded_body(request: &web_sys::Request, max_bytes: usize) -> Promise;
    #[wasm_bindgen(js_name = boundedFetch)]
    fn bounded_fetch(binding: JsValue, fetch: JsValue) -> Promise;
}

pub struct Request(pub web_sys::Request);

impl Incoming for Request {
    fn method(&self) -> String {
        self.0.method()
    }

    fn url(&self) -> String {
        self.0.url()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.0.headers().get(name).ok().flatten()
    }

    fn body(&self, max_bytes: usize) -> LocalBoxFuture<'_, Result<Vec<u8>, NoAnswer>> {
        let read = JsFuture::from(bounded_body(&self.0, max_bytes));
        Box::pin(async { bytes_of(read.await.map_err(|_| NoAnswer::Unreachable)?) })
    }
}

pub fn response(
    Response { status, headers, body }: Response,
) -> Result<web_sys::Response, JsValue> {
    #[derive(Serialize)]
    struct Init {
        status: u16,
        headers: Vec<(&'static str, String)>,
    }
    let init = serde_wasm_bindgen::to_value(&Init { status, headers })?;
    web_sys::Response::new_with_opt_str_and_init(body.as_deref(), init.unchecked_ref())
}

/// `binding` is the service binding to use, or `undefined`.
pub async fn fetch(binding: JsValue, fetch: Fetch<'_>) -> Result<Fetched, NoAnswer> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct FetchResult {
        status: u16,
        content_type: Option<String>,
        retry_after: Option<String>,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        body: JsValue,
    }
    let fetch = serde_wasm_bindgen::to_value(&fetch).map_err(|_| NoAnswer::Unreachable)?;
    let answer = JsFuture::from(bounded_fetch(binding, fetch)).await.map_err(failure)?;
    let FetchResult { status, content_type, retry_after, body } =
        serde_wasm_bindgen::from_value(answer).map_err(|_| NoAnswer::Unreachable)?;
    Ok(Fetched { status, content_type, retry_after, body: bytes_of(body) })
}

/// Joins a body's chunks. JavaScript passes the name of a failure in their place if reading failed.
fn bytes_of(body: JsValue) -> Result<Vec<u8>, NoAnswer> {
    let chunks: Array = body.dyn_into().map_err(failure)?;
    let chunks = chunks.into_iter().map(|chunk| chunk.unchecked_into::<Uint8Array>().to_vec());
    Ok(chunks.collect::<Vec<_>>().concat())
}

fn failure(name: JsValue) -> NoAnswer {
    serde_wasm_bindgen::from_value(name).unwrap_or(NoAnswer::Unreachable)
}
