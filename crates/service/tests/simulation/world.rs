//! What a move has to work with: the platform, a client for it, and the record of what was seen.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use serde_json::{Value, json};

use crate::company::{API_KEY, ISSUER};
use crate::dice::Dice;
use crate::peers::Peers;
use crate::platform::{HttpRequest, Platform};
use crate::seen::{Call, LOST, OK, Seen};

pub type Headers = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct World {
    pub platform: Rc<Platform>,
    seen: Rc<RefCell<Seen>>,
}

/// `path` is under the issuer.
pub fn request(method: &'static str, path: &str, headers: Headers, body: String) -> HttpRequest {
    HttpRequest { method, url: format!("{ISSUER}{path}"), headers, body }
}

pub fn json_text(body: &Value) -> String {
    if body.is_null() { String::new() } else { body.to_string() }
}

pub fn form_text(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

impl World {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let seen = Rc::default();
        let peers = Rc::new(Peers::new(Rc::clone(&seen)));
        Self { platform: Platform::new(seed, peers, is_traced), seen }
    }

    pub fn seen(&self) -> RefMut<'_, Seen> {
        self.seen.borrow_mut()
    }

    pub fn dice(&self) -> &Dice {
        &self.platform.dice
    }

    pub fn now(&self) -> u64 {
        self.platform.now()
    }

    pub fn unique(&self) -> String {
        format!("{:x}", self.dice().roll())
    }

    /// `name` is for the tally. A page's body is given as `{html, cookie}`.
    pub async fn call(&self, name: &str, request: HttpRequest) -> Call {
        let (platform, start) = (&self.platform, self.now());
        platform.trace(format_args!("{name} starts: {} {}", request.url, request.body));
        let (status, body) = match platform.serve(request).await {
            None => (503, Value::Null),
            Some(response) => {
                let cookie = response.headers.iter().find(|(name, _)| *name == "set-cookie");
                let text = response.body.unwrap_or_default();
                let page = |_| json!({"html": text, "cookie": cookie.map(|(_, value)| value)});
                (response.status, serde_json::from_str(&text).unwrap_or_else(page))
            }
        };
        assert_ne!(status, 500, "{name} met a fault of the product's: {body}");
        let outcome = match (status, body["error"].as_str()) {
            // The product could not fetch the agent's keys.
            (500.., _) | (_, Some("invalid_client")) => LOST,
            // The model checks only that nothing reaches a blocked agent.
            (_, Some("agent_blocked")) => LOST,
            (..400, _) => OK,
            (_, error) => error.unwrap_or("refused"),
        };
        platform.count(&format!("{name}: {outcome}"));
        platform.trace(format_args!("  {status} {body}"));
        Call { start, returned: self.now(), outcome: outcome.into(), status, body }
    }

    pub async fn as_company(
        &self,
        name: &str,
        method: &'static str,
        path: &str,
        body: Value,
    ) -> Call {
        self.call(name, company_request(method, path, &body)).await
    }
}

pub fn company_request(method: &'static str, path: &str, body: &Value) -> HttpRequest {
    let headers = vec![("authorization", format!("Bearer {API_KEY}"))];
    request(method, &format!("/company/v1{path}"), headers, json_text(body))
}
