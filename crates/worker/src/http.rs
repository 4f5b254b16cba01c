//! Requests in and responses out.

use js_sys::{Array, JSON, Promise, Uint8Array};
use serde::Serialize;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Headers;

use crate::objects::Json;

const MAX_BODY_BYTES: usize = 32 * 1024;

#[wasm_bindgen(raw_module = "../edge/streams.ts")]
extern "C" {
    #[wasm_bindgen(js_name = boundedChunks)]
    fn bounded_chunks(request: &web_sys::Request, max_bytes: usize) -> Promise;
}

pub struct Request {
    pub method: String,
    pub path: String,
    query: String,
    headers: Headers,
    inner: web_sys::Request,
}

impl Request {
    pub fn new(inner: web_sys::Request) -> Self {
        // The runtime has parsed it, so its dot segments are gone and its delimiters are unambiguous.
        let url = inner.url();
        let url = url.split('#').next().unwrap_or_default();
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let path = format!("/{}", address.splitn(4, '/').nth(3).unwrap_or_default());
        Self { method: inner.method(), path, query: query.into(), headers: inner.headers(), inner }
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).ok().flatten()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn media_type(&self) -> String {
        media_type(&self.headers)
    }

    /// Cloudflare sets `CF-Connecting-IP`, whatever the caller sent.
    pub fn visitor(&self) -> String {
        let address = self.header("cf-connecting-ip").unwrap_or_default();
        guard::visitor_or_zone(&address, self.header("cf-worker").as_deref())
    }

    pub async fn body(&self) -> Result<Vec<u8>> {
        match JsFuture::from(bounded_chunks(&self.inner, MAX_BODY_BYTES)).await {
            Ok(chunks) if chunks.is_object() => Ok(joined(chunks)),
            Ok(_) => Err(Code::PayloadTooLarge.because("the body may be 32 KB at most")),
            Err(_) => Err(Code::InvalidRequest.because("the body was cut short")),
        }
    }
}

/// In lower case, without parameters.
pub fn media_type(headers: &Headers) -> String {
    let content_type = headers.get("content-type").ok().flatten().unwrap_or_default();
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn joined(chunks: JsValue) -> Vec<u8> {
    let chunks = chunks.unchecked_into::<Array>().into_iter();
    chunks.map(|chunk| chunk.unchecked_into::<Uint8Array>().to_vec()).collect::<Vec<_>>().concat()
}

/// Not cached, unless it sets `cache-control`. It serializes as a `ResponseInit`.
#[derive(Serialize)]
pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    #[serde(skip)]
    body: Option<String>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: None }
    }

    pub fn text(status: u16, content_type: &str, body: String) -> Self {
        Self { body: Some(body), ..Self::empty(status) }.header("content-type", content_type)
    }

    pub fn json(status: u16, body: &impl Serialize) -> Result<Self> {
        Json::of(body).map(|body| Self::relayed(status, body))
    }

    pub fn relayed(status: u16, Json(body): Json) -> Self {
        Self::text(status, "application/json", body)
    }

    /// From a call whose output is `[status, body]`.
    pub fn relayed_with_status(Json(pair): Json) -> Result<Self> {
        let parts = pair.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.split_once(','));
        let response = parts.and_then(|(status, body)| {
            Some(Self::relayed(status.parse().ok()?, Json(body.into())))
        });
        response.ok_or_else(|| Error::internal("an object's answer has no status"))
    }

    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn into_response(mut self) -> Result<web_sys::Response, JsValue> {
        if self.headers.iter().all(|(name, _)| *name != "cache-control") {
            self = self.header("cache-control", "no-store");
        }
        // As one text, it crosses to JavaScript in one copy.
        let init = JSON::parse(&serde_json::to_string(&self).map_err(JsError::from)?)?;
        web_sys::Response::new_with_opt_str_and_init(self.body.as_deref(), init.unchecked_ref())
    }
}

impl From<&Error> for Response {
    fn from(error: &Error) -> Self {
        let response = Self::text(error.status, "application/json", error.body().to_string());
        match (error.retry_after, error.challenge()) {
            (Some(seconds), _) => response.header("retry-after", seconds.to_string()),
            (_, Some(challenge)) => response.header("www-authenticate", challenge),
            _ => response,
        }
    }
}
