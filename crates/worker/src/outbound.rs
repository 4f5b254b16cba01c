//! Every fetch that we make: no redirect followed, bounded in time and in bytes.

use js_sys::Promise;
use serde::Serialize;
use vxp_relationship::url_guard::GuardedUrl;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::deployment::Edge;
use crate::http;

pub const UNREACHABLE: &str = "unreachable";

#[wasm_bindgen(raw_module = "../edge/streams.ts")]
extern "C" {
    #[wasm_bindgen(js_name = boundedFetch)]
    fn bounded_fetch(
        binding: &JsValue,
        url: &str,
        init: &str,
        body: Option<&str>,
        max_millis: f64,
        max_bytes: usize,
    ) -> Promise;
}

#[wasm_bindgen]
extern "C" {
    pub type Fetched;
    #[wasm_bindgen(method, getter)]
    pub fn status(this: &Fetched) -> u16;
    #[wasm_bindgen(method, getter)]
    fn response(this: &Fetched) -> web_sys::Response;
    #[wasm_bindgen(method, getter, js_name = body)]
    fn chunks_or_failure(this: &Fetched) -> JsValue;
}

pub enum Destination<'a> {
    /// Only a URL that passed the guard.
    Agent(&'a GuardedUrl),
    Backend(&'a Edge),
}

pub struct Outbound<'a> {
    pub to: Destination<'a>,
    pub headers: &'a [(&'static str, String)],
    /// JSON to post. `None` makes it a GET.
    pub body: Option<&'a str>,
    pub timeout_seconds: u64,
    pub max_answer_bytes: usize,
}

#[derive(Serialize)]
struct Init<'a> {
    method: &'a str,
    headers: Vec<(&'a str, &'a str)>,
}

impl Outbound<'_> {
    /// The error is `timeout` or [`UNREACHABLE`].
    pub async fn send(self) -> Result<Fetched, &'static str> {
        let fetched = JsFuture::from(self.start()?).await.map_err(|_| UNREACHABLE)?;
        if fetched.is_object() { Ok(fetched.unchecked_into()) } else { Err(failure(&fetched)) }
    }

    fn start(&self) -> Result<Promise, &'static str> {
        let (method, json) =
            if self.body.is_some() { ("POST", "content-type") } else { ("GET", "accept") };
        let mut headers = vec![(json, "application/json"), ("user-agent", "vxp-relationship")];
        headers.extend(self.headers.iter().map(|(name, value)| (*name, value.as_str())));
        let init = serde_json::to_string(&Init { method, headers }).map_err(|_| UNREACHABLE)?;
        let (url, binding) = match self.to {
            Destination::Agent(url) => (url.url().as_str(), None),
            Destination::Backend(edge) => {
                let backend = &edge.company.config.backend;
                (
                    backend.url.as_str(),
                    backend.binding.as_deref().map(|name| edge.env.binding(name)),
                )
            }
        };
        let (binding, millis) = (binding.unwrap_or_default(), self.timeout_seconds as f64 * 1000.0);
        Ok(bounded_fetch(&binding, url, &init, self.body, millis, self.max_answer_bytes))
    }
}

fn failure(name: &JsValue) -> &'static str {
    ["timeout", "too_large"].into_iter().find(|known| name == known).unwrap_or(UNREACHABLE)
}

impl Fetched {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status())
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.response().headers().get(name).ok().flatten()
    }

    pub fn media_type(&self) -> String {
        http::media_type(&self.response().headers())
    }

    /// The error is `too_large`, `timeout` or [`UNREACHABLE`].
    pub fn body(&self) -> Result<Vec<u8>, &'static str> {
        let body = self.chunks_or_failure();
        if body.is_object() { Ok(http::joined(body)) } else { Err(failure(&body)) }
    }
}
