//! Every fetch that we make: no redirect followed, bounded in time and in bytes.

use js_sys::{Function, Reflect};
use vxp_relationship::url_guard::GuardedUrl;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, AbortSignal, RequestInit, RequestRedirect};

use crate::deployment::Edge;
use crate::http::{self, BodyError};
use crate::platform::{Fetcher, clear_timeout, set_timeout};

pub const TIMEOUT: &str = "timeout";
pub const UNREACHABLE: &str = "unreachable";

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
}

/// Unlike `AbortSignal.timeout`, it leaves no timer behind to keep an object awake.
struct Deadline {
    signal: AbortSignal,
    timer: JsValue,
}

impl Deadline {
    fn new(seconds: u64) -> Result<Self, JsValue> {
        let controller = AbortController::new()?;
        let abort: Function = Reflect::get(&controller, &"abort".into())?.unchecked_into();
        let timer = set_timeout(abort.bind0(&controller).unchecked_ref(), seconds as f64 * 1000.0);
        Ok(Self { signal: controller.signal(), timer })
    }

    fn reason(&self) -> &'static str {
        if self.signal.aborted() { TIMEOUT } else { UNREACHABLE }
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        clear_timeout(&self.timer);
    }
}

/// A response whose body has yet to be read or discarded.
pub struct Fetched {
    response: web_sys::Response,
    deadline: Deadline,
}

impl Outbound<'_> {
    /// The error is [`TIMEOUT`] or [`UNREACHABLE`].
    pub async fn send(self) -> Result<Fetched, &'static str> {
        let deadline = Deadline::new(self.timeout_seconds).map_err(|_| UNREACHABLE)?;
        let response = async { JsFuture::from(self.start(&deadline)?).await };
        Ok(Fetched {
            response: response.await.map_err(|_| deadline.reason())?.unchecked_into(),
            deadline,
        })
    }

    fn start(&self, deadline: &Deadline) -> Result<js_sys::Promise, JsValue> {
        let json =
            (if self.body.is_some() { "content-type" } else { "accept" }, "application/json");
        let headers = self.headers.iter().map(|(name, value)| (*name, value.as_str()));
        let init = RequestInit::new();
        init.set_headers_headers(&http::headers(
            headers.chain([json, ("user-agent", "vxp-relationship")]),
        )?);
        init.set_redirect(RequestRedirect::Manual);
        init.set_signal(Some(&deadline.signal));
        if let Some(body) = self.body {
            init.set_method("POST");
            init.set_body(&body.into());
        }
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
        binding
            .unwrap_or_else(|| js_sys::global().into())
            .unchecked_ref::<Fetcher>()
            .fetch(url, &init)
    }
}

impl Fetched {
    pub fn status(&self) -> u16 {
        self.response.status()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status())
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.response.headers().get(name).ok().flatten()
    }

    pub fn media_type(&self) -> String {
        http::media_type(&self.response.headers())
    }

    /// The error is `too_large`, [`TIMEOUT`] or [`UNREACHABLE`].
    pub async fn body(self, max_bytes: usize) -> Result<Vec<u8>, &'static str> {
        http::read_body(self.response.body(), max_bytes).await.map_err(|error| match error {
            BodyError::TooLarge => "too_large",
            BodyError::Interrupted => self.deadline.reason(),
        })
    }
}
