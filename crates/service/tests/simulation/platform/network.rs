//! HTTP in and out, over a network that delays posts and loses them in either direction.

use std::rc::Rc;

use futures_util::future::{LocalBoxFuture, ready};
use serde_json::Value;
use vxp_service::host::{Fetch, Fetched, NoAnswer};
use vxp_service::http::Incoming;

use super::{Platform, SECOND, channel};

pub struct HttpRequest {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Incoming for HttpRequest {
    fn method(&self) -> String {
        self.method.into()
    }

    fn url(&self) -> String {
        self.url.clone()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    fn body(&self, _: usize) -> LocalBoxFuture<'_, Result<Vec<u8>, NoAnswer>> {
        Box::pin(ready(Ok(self.body.clone().into_bytes())))
    }
}

/// A fetch of the product's.
pub struct Outgoing {
    pub url: String,
    pub webhook_id: Option<String>,
    /// Null for a GET.
    pub body: Value,
}

/// Everyone whom the product can fetch.
pub trait Internet {
    /// The fetch has left, and may never arrive.
    fn note_start(&self, platform: &Platform, fetch: &Outgoing);
    /// The fetch has arrived. The output is the status and the body.
    fn answer(&self, platform: &Platform, fetch: &Outgoing) -> (u16, Value);
}

impl Platform {
    pub(super) async fn fetch(self: &Rc<Self>, fetch: Fetch<'_>) -> Result<Fetched, NoAnswer> {
        let webhook_id = fetch.headers.iter().find(|(name, _)| *name == "webhook-id");
        let outgoing = Outgoing {
            url: fetch.url.into(),
            webhook_id: webhook_id.map(|(_, id)| id.to_string()),
            body: fetch.body.map_or(Value::Null, |body| serde_json::from_str(body).unwrap()),
        };
        self.trace(format_args!("  fetch {} {}", outgoing.url, outgoing.body));
        self.internet.note_start(self, &outgoing);
        if self.fails(20) {
            self.executor.sleep(self.latency()).await;
            return Err(NoAnswer::Unreachable);
        }

        // It arrives even if its sender has died or given up.
        let timeout = fetch.timeout_seconds * SECOND;
        let slow_delays = [timeout / 2, timeout - 1, timeout + 1, 4 * timeout];
        let delay = if self.fails(12) { self.dice.pick(&slow_delays) } else { self.latency() };
        let (platform, (sender, answered)) = (Rc::clone(self), channel());
        self.executor.after(delay, move || {
            let (status, body) = platform.internet.answer(&platform, &outgoing);
            platform.trace(format_args!("  {} answers {status} {body}", outgoing.url));
            sender.send((status, body));
        });
        if delay > timeout || self.fails(16) {
            self.executor.sleep(timeout).await;
            return Err(NoAnswer::Timeout);
        }
        let (status, body) = answered.await.unwrap();
        Ok(Fetched {
            status,
            content_type: Some("application/json".into()),
            retry_after: (status == 429).then(|| "30".into()),
            body: Ok(body.to_string().into_bytes()),
        })
    }
}
