//! Fetching an agent's metadata and keys.

use serde_json::{Value, json};
use vxp_relationship::oauth::client::{self, Client, FetchFailure, Metadata};

use crate::deployment::Edge;
use crate::host::NoAnswer;
use crate::http::media_type;
use crate::outbound::{Destination, Outbound};

async fn fetch_document(edge: &Edge, member: &str, url: &str) -> Result<Value, FetchFailure> {
    let to = Destination::Agent(&client::guard(&edge.company.config, member, url)?);
    let request = Outbound {
        to,
        headers: &[],
        body: None,
        timeout_seconds: client::FETCH_TIMEOUT_SECONDS,
        max_answer_bytes: client::MAX_DOCUMENT_BYTES,
    };
    let failed = |reason: NoAnswer| {
        client::DocumentError::new(reason.name(), format!("fetching {member} failed"))
    };
    let answer = request.send(edge).await.map_err(failed)?;
    let (status, media_type) = (answer.status, media_type(answer.content_type.as_deref()));
    client::read_document(status, &media_type, answer.body.map_err(failed))
        .map_err(|error| FetchFailure { error, status: Some(status) })
}

async fn fetch_both(edge: &Edge, client_id: &str) -> Result<Client, FetchFailure> {
    let metadata = Metadata::read(client_id, fetch_document(edge, "client_id", client_id).await?)?;
    let keys = match metadata.jwks_uri() {
        Some(url) => Some(fetch_document(edge, "jwks_uri", url).await?),
        None => None,
    };
    Ok(metadata.into_client(keys.as_ref())?)
}

/// A failed fetch is logged, and is not cached.
pub async fn fetch_client(edge: &Edge, client_id: &str) -> Result<Client, FetchFailure> {
    fetch_both(edge, client_id).await.inspect_err(|failure| {
        let fields = json!({"client_id": client_id, "reason": failure.error.reason});
        edge.log().warn("client_unusable", fields);
    })
}
