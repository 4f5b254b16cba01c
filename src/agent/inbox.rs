//! What an inbox takes, in the order of its checks: the envelope, the signature and claims (which
//! are the verifier's), then the agreement, the content, the `jti` and the daily limit.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Refusal, Rule, is_identifier, require, text};
use crate::agreement::allowance::DailyAllowance;
use crate::agreement::claims::{Agreement, Claims, CompanyRequest};
use crate::clock::{HOUR, Instant, MINUTE};
use crate::verify::{ParsedUrl, compare, read_header};

/// R7 gives a message an hour, and the verifier a little grace.
const MAX_AGE_SECONDS: u64 = HOUR + MINUTE;

/// A message that is earlier than this would expire before it could pass.
const MAX_SECONDS_EARLY: u64 = 30 * MINUTE;

fn malformed(cause: &str) -> Refusal {
    Refusal::new(400, "malformed_message", cause)
}

/// Gives `{iss, rel}` as the message claims them. They are unverified, so use them only to find its
/// agreement.
#[derive(Deserialize)]
pub struct ReadEnvelope {
    message: String,
}

impl Rule for ReadEnvelope {
    fn apply(self) -> Result<Value, Refusal> {
        let message = read_header(&self.message, CompanyRequest::TYP)
            .map_err(|fault| malformed(&fault.description))?;
        let claims: Value =
            message.untrusted_claims().map_err(|_| malformed("its payload is no JSON object"))?;
        let claim = |pointer| text(&claims, pointer).unwrap_or_default();
        Ok(json!({"iss": claim("/iss"), "rel": claim("/rel")}))
    }

    fn unreadable(_: &str) -> Refusal {
        malformed(r#"the body must be {"message": "<JWS>"}"#)
    }
}

/// Turns the verifier's verdict on an invalid message into the inbox's refusal.
#[derive(Deserialize)]
pub struct RefuseInvalid {
    error: String,
    description: String,
    /// How far the message's `iat` is ahead of the agent's clock, in seconds.
    ahead: Option<u64>,
}

impl Rule for RefuseInvalid {
    fn apply(self) -> Result<Value, Refusal> {
        self.require_clock_on_time()?;
        Err(refusal_for(&self.error, self.description))
    }
}

impl RefuseInvalid {
    /// A message that is only early will pass in a while, so its refusal must be one that is retried.
    fn require_clock_on_time(&self) -> Result<(), Refusal> {
        let is_early = |ahead: &u64| self.error == "not_yet_valid" && *ahead <= MAX_SECONDS_EARLY;
        let Some(ahead) = self.ahead.filter(is_early) else { return Ok(()) };
        let cause = format!("the agent's clock is about {ahead} seconds behind the company's");
        let retry_after = Some(ahead.saturating_sub(MINUTE) + 1);
        Err(Refusal { retry_after, ..Refusal::new(503, "clock_behind", cause) })
    }
}

/// Refuses for the time being what the verifier found invalid only because the agent's clock is slow.
#[doc(hidden)]
#[derive(Deserialize)]
pub struct CheckClock(RefuseInvalid);

impl Rule for CheckClock {
    fn apply(self) -> Result<Value, Refusal> {
        self.0.require_clock_on_time()?;
        Ok(Value::Null)
    }
}

fn refusal_for(code: &str, description: String) -> Refusal {
    let (status, code) = match code {
        "malformed_message" | "missing_jti" => (400, code),
        "unknown_key" | "invalid_signature" => (401, "invalid_signature"),
        "message_expired" | "not_yet_valid" => (401, "message_expired"),
        _ => (403, code),
    };
    Refusal::new(status, code, description)
}

/// When a message in a conversation counts as having arrived, since it may be read hours later. The
/// company states the time, but cannot have logged it before a read that did not show it.
#[derive(Deserialize)]
pub struct Arrival {
    created_at: Value,
    last_read: Instant,
    now: Instant,
}

impl Rule for Arrival {
    fn apply(self) -> Result<Value, Refusal> {
        let stated = self.created_at.as_str().and_then(Instant::parse_rfc3339);
        Ok(json!(stated.unwrap_or(self.now).max(self.last_read).min(self.now)))
    }
}

/// Decides on a verified request. Gives `{message, allowance}`, to be stored together and only if
/// none of the inputs has changed meanwhile.
#[derive(Deserialize)]
pub struct TakeMessage {
    request: CompanyRequest,
    agreement: Agreement,
    /// The relationship's state, as the agent last knew it.
    state: String,
    /// The company's endpoint. It is `None` in a conversation, where a message's URLs are never called.
    endpoint: Option<String>,
    /// The issuer that has already used this message's `request_id`.
    request_owner: Option<String>,
    is_replay: bool,
    allowance: Option<DailyAllowance>,
    now: Instant,
}

impl Rule for TakeMessage {
    fn apply(self) -> Result<Value, Refusal> {
        let (request, content) = (&self.request, &self.request.content);
        compare::request(request, &self.agreement, Some(&json!({"state": self.state})), self.now)
            .map_err(|fault| refusal_for(fault.reason.code(), fault.description))?;
        if let Some(endpoint) = &self.endpoint {
            require_under(endpoint, content, "reply_url")?;
            require_under(endpoint, content, "request_url")?;
        }
        let message = described(content)?;
        let is_own = self.request_owner.is_none_or(|owner| owner == request.iss);
        require(is_own, 409, "request_of_another_company", "its request_id is another company's")?;
        require(!self.is_replay, 409, "replayed_jti", "this message was received before")?;

        // Count the message from when it was signed, as the company counts, so that a delayed delivery
        // is never held against it. Backdating gains no more than a delay would.
        let oldest = self.now.seconds().saturating_sub(MAX_AGE_SECONDS);
        let sent = Instant::from_seconds(request.iat.max(oldest));
        let limit = self.agreement.limits.max_per_day;
        let mut allowance = self.allowance.unwrap_or_else(|| DailyAllowance::new(limit));
        if allowance.remaining(sent) == 0 {
            let cause = format!("the agreement allows {limit} in any 24 hours");
            return Err(Refusal {
                retry_after: allowance.exhausted_until(sent).map(|it| self.now.seconds_until(it)),
                ..Refusal::new(429, "relationship_limit_exceeded", cause)
            });
        }
        allowance.charge(sent);
        Ok(json!({"message": message, "allowance": allowance}))
    }

    fn unreadable(cause: &str) -> Refusal {
        malformed(cause)
    }
}

fn require_under(endpoint: &str, content: &Map<String, Value>, name: &str) -> Result<(), Refusal> {
    let is_under = |url: &Value| {
        let addresses = url.as_str().and_then(ParsedUrl::parse).zip(ParsedUrl::parse(endpoint));
        addresses.is_some_and(|(url, endpoint)| url.is_under(&endpoint))
    };
    let cause = format!("its {name} is not under {endpoint}");
    require(
        content.get(name).is_none_or(is_under),
        400,
        &format!("{name}_outside_endpoint"),
        &cause,
    )
}

/// The kind of a message, with the members that callers rely on for that kind.
fn described(content: &Map<String, Value>) -> Result<Value, Refusal> {
    let string = |name| content.get(name).and_then(Value::as_str);
    let summary = string("summary").unwrap_or_default();
    if content.contains_key("request_id") || content.contains_key("proposal_id") {
        let ids = [string("request_id"), string("proposal_id")];
        let cause = "request_id and proposal_id come together, as up to 128 of A-Z a-z 0-9 _ -";
        let are_usable = ids.iter().all(|id| id.is_some_and(is_identifier));
        require(are_usable, 400, "malformed_identifiers", cause)?;
        return Ok(json!({"kind": "proposal", "summary": summary}));
    }
    if !content.contains_key("alert_id") {
        return Ok(json!({"kind": "notice", "summary": summary}));
    }
    let options = content.get("options").and_then(Value::as_array);
    let options = options.filter(|all| !all.is_empty() && all.iter().all(Value::is_string));
    if string("alert_id").is_none() || options.is_none() {
        return Err(malformed("a question needs an alert_id and options, as strings"));
    }
    Ok(json!({"kind": "question", "summary": summary, "options": options}))
}

pub use crate::released::agent_inbox::*;
