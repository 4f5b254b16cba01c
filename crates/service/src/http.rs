//! Requests in and responses out.

use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard;
use vxp_relationship::shape::Object;

use crate::host::NoAnswer;

const MAX_BODY_KILOBYTES: usize = 32;

/// A request as the host received it.
pub trait Incoming {
    fn method(&self) -> String;
    /// The absolute URL, normalized by a URL parser.
    fn url(&self) -> String;
    fn header(&self, name: &str) -> Option<String>;
    /// Reads the body, and stops as soon as it passes `max_bytes`.
    fn body(&self, max_bytes: usize) -> LocalBoxFuture<'_, Result<Vec<u8>, NoAnswer>>;
}

pub(crate) struct Request {
    pub method: String,
    /// The percent-encoded path. The router removes the issuer's own path from it.
    pub path: String,
    /// The decoded value of each `{name}` in the route's path.
    pub params: Vec<(&'static str, String)>,
    query: String,
    incoming: Box<dyn Incoming>,
}

impl Request {
    pub fn new(incoming: Box<dyn Incoming>) -> Self {
        // The URL has been parsed, so its dot segments are gone and its delimiters are unambiguous.
        let url = incoming.url();
        let url = url.split('#').next().unwrap_or_default();
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let path = format!("/{}", address.splitn(4, '/').nth(3).unwrap_or_default());
        Self { method: incoming.method(), path, params: Vec::new(), query: query.into(), incoming }
    }

    pub fn param(&self, name: &str) -> Result<&str> {
        let found = self.params.iter().find(|(known, _)| *known == name);
        let (_, value) =
            found.ok_or_else(|| Error::internal(format!("the route has no {name}")))?;
        Ok(value)
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.incoming.header(name)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    /// Every parameter of the query, as text. Of a repeated one, the first counts.
    pub fn query_object(&self) -> Object {
        let mut parameters = Object::new();
        for (name, value) in form_urlencoded::parse(self.query.as_bytes()) {
            parameters.entry(name).or_insert(value.into());
        }
        parameters
    }

    pub fn media_type(&self) -> String {
        media_type(self.header("content-type").as_deref())
    }

    /// Names the caller for rate limits. Cloudflare and `vxp serve` set `CF-Connecting-IP`, whatever the
    /// caller sent.
    pub fn visitor(&self) -> String {
        let address = self.header("cf-connecting-ip").unwrap_or_default();
        guard::visitor_or_zone(&address, self.header("cf-worker").as_deref())
    }

    pub async fn body(&self) -> Result<Vec<u8>> {
        self.body_up_to(MAX_BODY_KILOBYTES).await
    }

    pub async fn body_up_to(&self, kilobytes: usize) -> Result<Vec<u8>> {
        self.incoming.body(kilobytes * 1024).await.map_err(|failure| match failure {
            NoAnswer::TooLarge => {
                Code::PayloadTooLarge.because(format!("the body may be {kilobytes} KB at most"))
            }
            NoAnswer::Timeout | NoAnswer::Unreachable => {
                Code::InvalidRequest.because("the body was cut short")
            }
        })
    }
}

/// The media type in lower case, without parameters.
pub(crate) fn media_type(content_type: Option<&str>) -> String {
    let before_parameters = content_type.and_then(|it| it.split(';').next());
    before_parameters.unwrap_or_default().trim().to_ascii_lowercase()
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<String>,
}

impl Response {
    pub(crate) fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: None }
    }

    pub(crate) fn text(status: u16, content_type: &str, body: String) -> Self {
        Self { body: Some(body), ..Self::empty(status) }.header("content-type", content_type)
    }

    pub(crate) fn json(status: u16, body: &impl Serialize) -> Result<Self> {
        let body = serde_json::to_string(body).map_err(Error::internal)?;
        Ok(Self::text(status, "application/json", body))
    }

    #[must_use]
    pub(crate) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    #[must_use]
    pub(crate) fn uncached_by_default(self) -> Self {
        if self.headers.iter().any(|(name, _)| *name == "cache-control") {
            return self;
        }
        self.header("cache-control", "no-store")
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
