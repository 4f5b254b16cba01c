//! Whether the deployment works: a free answer for anyone, and a thorough one for the company.

use futures_util::future::join3;
use serde::Serialize;
use vxp_relationship::backend::undelivered::ListEvents;
use vxp_relationship::backend::webhook::Webhook;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::jose::Unsigned;
use vxp_relationship::shape::Object;
use vxp_relationship::store::PageRequest;

use crate::backend;
use crate::deployment::Edge;
use crate::http::{Request, Response};

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Alive {
    status: Status,
    /// What needs your attention though the service goes on, such as a changed issuer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Alive {
    async fn of(edge: &Edge) -> Result<Self> {
        Ok(Self { status: Status::Ok, warnings: edge.issuer_change().await?.into_iter().collect() })
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Health {
    #[serde(flatten)]
    alive: Alive,
    version: &'static str,
    checks: Checks,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Checks {
    storage: Check,
    signing: Check,
    backend: Check,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
enum Check {
    Ok,
    Failed,
}

impl Check {
    fn of(result: &Result<()>) -> Self {
        if result.is_ok() { Self::Ok } else { Self::Failed }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FailedChecks {
    /// From the health check.
    checks: Checks,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct HealthChecked(Object);

impl Webhook for HealthChecked {
    const TYPE: &'static str = "health.checked";
}

/// A request gets this far only if the configuration, the secrets and the bindings are in order.
pub async fn alive(edge: &Edge, _: &Request) -> Result<Response> {
    edge.require_same_objects().await?;
    Response::json(200, &Alive::of(edge).await?)
}

pub async fn check(edge: &Edge) -> Result<Health> {
    let (storage, signing, backend) = join3(read_storage(edge), sign(edge), post_event(edge)).await;
    let checks = Checks {
        storage: Check::of(&storage),
        signing: Check::of(&signing),
        backend: Check::of(&backend),
    };
    let errors = [storage, signing, backend].into_iter().filter_map(Result::err);
    let faults: Vec<String> = errors.map(|error| error.description).collect();
    if !faults.is_empty() {
        let refusal = Code::TemporarilyUnavailable.because(faults.join("; "));
        return Err(refusal.with_members(&FailedChecks { checks }));
    }
    Ok(Health { alive: Alive::of(edge).await?, version: env!("CARGO_PKG_VERSION"), checks })
}

/// Tests storage by reading the customer with the empty id, who cannot exist. Reading stores nothing.
async fn read_storage(edge: &Edge) -> Result<()> {
    edge.require_same_objects().await?;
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

/// Tests the backend with an event, since a backend answers 2xx to events that it does not know.
async fn post_event(edge: &Edge) -> Result<()> {
    let body = HealthChecked::default().to_body(edge.now());
    backend::post(edge, &format!("evt_{}", edge.random_text()?), &body).await.map(drop)
}
