//! Posts to the company's backend.

use serde::de::DeserializeOwned;
use serde_json::Value;
use vxp_relationship::backend::answer::{parse, refusal};
use vxp_relationship::backend::{BackendCall, envelope, signature_headers, unavailable};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::retry::POST_TIMEOUT_SECONDS;

use crate::deployment::Edge;
use crate::host::NoAnswer;
use crate::outbound::{Destination, Outbound};

const MAX_ANSWER_BYTES: usize = 64 * 1024;

fn no_answer(failure: NoAnswer) -> Error {
    unavailable(failure.name())
}

/// Succeeds on a 2xx answer. The inner result is its body, which only some callers need.
pub async fn post(edge: &Edge, id: &str, body: &str) -> Result<Result<Vec<u8>>> {
    let headers = signature_headers(&edge.company.secrets, id, edge.now(), body);
    let to = Destination::Backend;
    let request = Outbound {
        to,
        headers: &headers,
        body: Some(body),
        timeout_seconds: POST_TIMEOUT_SECONDS,
        max_answer_bytes: MAX_ANSWER_BYTES,
    };
    let answer = request.send(edge).await.map_err(no_answer)?;
    if !answer.is_success() {
        return Err(refusal(answer.status, answer.retry_after.as_deref(), edge.now()));
    }
    Ok(answer.body.map_err(no_answer))
}

async fn post_call(edge: &Edge, kind: &str, data: Value) -> Result<Result<Vec<u8>>> {
    post(edge, &format!("call_{}", edge.random_text()?), &envelope(kind, edge.now(), data)).await
}

/// A call whose answer says nothing beyond its status.
pub async fn tell(edge: &Edge, kind: &str, data: Value) -> Result<()> {
    post_call(edge, kind, data).await.map(drop)
}

pub async fn call<T: DeserializeOwned>(edge: &Edge, kind: &str, data: Value) -> Result<T> {
    parse(kind, &post_call(edge, kind, data).await??)
}

pub async fn ask(edge: &Edge, BackendCall { kind, data }: BackendCall) -> Result<Value> {
    call(edge, &kind, data).await
}
