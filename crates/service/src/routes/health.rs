//! Whether the deployment works: a free answer for anyone, and a thorough one for the company.

use futures_util::future::join3;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use vxp_relationship::backend::envelope;
use vxp_relationship::backend::undelivered::ListEvents;
use vxp_relationship::error::{Code, Result, parse_body};
use vxp_relationship::identity::Change;
use vxp_relationship::jose::Unsigned;
use vxp_relationship::json::merged;
use vxp_relationship::store::PageRequest;

use crate::backend;
use crate::deployment::Edge;
use crate::http::{Request, Response};

/// A request gets this far only if the configuration, the secrets and the bindings are in order.
pub async fn alive(edge: &Edge, _: &Request) -> Result<Response> {
    edge.require_sealing_key().await?;
    Response::json(200, &with_warnings(edge, json!({"status": "ok"})).await?)
}

pub async fn check(edge: &Edge) -> Result<Value> {
    let (storage, signing, backend) = join3(read_storage(edge), sign(edge), post_event(edge)).await;
    let (mut checks, mut faults) = (Map::new(), Vec::new());
    for (name, result) in [("storage", storage), ("signing", signing), ("backend", backend)] {
        checks.insert(name.into(), json!(if result.is_ok() { "ok" } else { "failed" }));
        faults.extend(result.err().map(|error| error.description));
    }
    if !faults.is_empty() {
        return Err(Code::TemporarilyUnavailable.because(faults.join("; ")).with("checks", checks));
    }
    let report = json!({"status": "ok", "version": env!("CARGO_PKG_VERSION"), "checks": checks});
    with_warnings(edge, report).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    changed: Change,
}

/// The operator says that the key or the issuer now in use is meant.
pub async fn accept(edge: &Edge, request: &Request) -> Result<Value> {
    let Acceptance { changed } = parse_body(&request.body().await?)?;
    edge.record_identity(Some(changed)).await?;
    edge.log().warn("change_accepted", json!({"changed": changed}));
    Ok(json!({"accepted": changed}))
}

async fn with_warnings(edge: &Edge, report: Value) -> Result<Value> {
    Ok(match edge.issuer_change().await? {
        Some(warning) => merged(report, json!({"warnings": [warning]})),
        None => report,
    })
}

/// No customer has the empty id, and reading stores nothing.
async fn read_storage(edge: &Edge) -> Result<()> {
    edge.require_sealing_key().await?;
    let nobody = edge.company.secrets.sealer.customer_address("");
    edge.customer(&nobody).ask(&ListEvents(PageRequest::default())).await.map(drop)
}

async fn sign(edge: &Edge) -> Result<()> {
    let secrets = &edge.company.secrets;
    let message = Unsigned::new("vxp-health", "{}".into());
    for keys in [&secrets.relationship_keys, &secrets.proof_keys, &secrets.operator_keys] {
        edge.sign_with(keys, &message).await?;
    }
    Ok(())
}

/// As an event, since a backend answers 2xx to those that it does not know.
async fn post_event(edge: &Edge) -> Result<()> {
    let body = envelope("health.checked", edge.now(), json!({}));
    backend::post(edge, &format!("evt_{}", edge.random_text()?), &body).await.map(drop)
}
