//! Requests in and responses out.

use js_sys::Uint8Array;
use serde::Serialize;
use url::Url;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Headers, ReadableStream, ReadableStreamDefaultReader, ReadableStreamReadResult, ResponseInit,
};

const MAX_BODY_BYTES: usize = 32 * 1024;

pub struct Request {
    pub method: String,
    pub url: Url,
    headers: Headers,
    inner: web_sys::Request,
}

impl Request {
    pub fn new(inner: web_sys::Request) -> Result<Self> {
        let url = Url::parse(&inner.url())
            .map_err(|_| Code::InvalidRequest.because("the URL is malformed"))?;
        Ok(Self { method: inner.method(), url, headers: inner.headers(), inner })
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).ok().flatten()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn media_type(&self) -> String {
        media_type(&self.headers)
    }

    /// Cloudflare sets this header, whatever the caller sent.
    pub fn visitor(&self) -> String {
        guard::visitor(&self.header("cf-connecting-ip").unwrap_or_default())
    }

    pub async fn body(&self) -> Result<Vec<u8>> {
        read_body(self.inner.body(), MAX_BODY_BYTES).await.map_err(|error| match error {
            BodyError::TooLarge => Code::PayloadTooLarge.because("the body may be 32 KB at most"),
            BodyError::Interrupted => Code::InvalidRequest.because("the body was cut short"),
        })
    }
}

/// In lower case, without parameters.
pub fn media_type(headers: &Headers) -> String {
    let content_type = headers.get("content-type").ok().flatten().unwrap_or_default();
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub enum BodyError {
    TooLarge,
    Interrupted,
}

/// Counts the bytes as they come: `Content-Length` may be absent, or that of a compressed body.
pub async fn read_body(
    stream: Option<ReadableStream>,
    max_bytes: usize,
) -> Result<Vec<u8>, BodyError> {
    let mut body = Vec::new();
    let Some(stream) = stream else { return Ok(body) };
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    loop {
        let read = JsFuture::from(reader.read()).await.map_err(|_| BodyError::Interrupted)?;
        let read: ReadableStreamReadResult = read.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(body);
        }
        let chunk: Uint8Array = read.get_value().unchecked_into();
        if body.len() + chunk.length() as usize > max_bytes {
            JsFuture::from(reader.cancel()).await.ok();
            return Err(BodyError::TooLarge);
        }
        body.extend(chunk.to_vec());
    }
}

pub fn headers<'a>(
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Headers, JsValue> {
    let headers = Headers::new()?;
    pairs.into_iter().try_for_each(|(name, value)| headers.append(name, value)).map(|()| headers)
}

/// Not cached, unless it sets `cache-control`.
pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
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
        Ok(Self::text(
            status,
            "application/json",
            serde_json::to_string(body).map_err(Error::internal)?,
        ))
    }

    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn into_response(self) -> Result<web_sys::Response, JsValue> {
        let headers = headers(self.headers.iter().map(|(name, value)| (*name, value.as_str())))?;
        if self.headers.iter().all(|(name, _)| *name != "cache-control") {
            headers.set("cache-control", "no-store")?;
        }
        let init = ResponseInit::new();
        init.set_status(self.status);
        init.set_headers_headers(&headers);
        web_sys::Response::new_with_opt_str_and_init(self.body.as_deref(), &init)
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
