//! Posts to the company's backend.

use serde::de::DeserializeOwned;
use serde_json::Value;
use vxp_relationship::backend::answer::{parse, refusal};
use vxp_relationship::backend::webhook::Answered;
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

async fn post_call(edge: &Edge, call: BackendCall) -> Result<Result<Vec<u8>>> {
    let body = envelope(&call.kind, edge.now(), call.data);
    post(edge, &format!("call_{}", edge.random_text()?), &body).await
}

/// Makes a call to the backend for which only the status of the answer matters.
pub async fn tell(edge: &Edge, call: BackendCall) -> Result<()> {
    post_call(edge, call).await.map(drop)
}

pub async fn call<C: Answered<Answer: DeserializeOwned>>(
    edge: &Edge,
    data: C,
) -> Result<C::Answer> {
    parse(C::TYPE, &post_call(edge, data.to_call()).await??)
}

/// Posts a call that the core made, and gives the answer for the core to read.
pub async fn ask(edge: &Edge, call: BackendCall) -> Result<Value> {
    let kind = call.kind.clone();
    parse(&kind, &post_call(edge, call).await??)
}
