//! Fetching an agent's documents in its Guard, where calls that come together can share one fetch.

use serde::{Deserialize, Serialize};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::Count;
use vxp_relationship::json::parse_own;
use vxp_relationship::oauth::client::{Client, RETRY_PAUSE_MILLIS};
use vxp_relationship::oauth::client_cache::{FetchPlan, PlanFetch, StoreClient};

use super::{Object, Steps};
use crate::clients::fetch_client;

/// How long to wait for another call's fetch: longer than two tries at both documents.
const MAX_WAIT_MILLIS: u64 = 30_000;

/// Fetches an agent's documents, at its first call and at each of its requests for consent.
#[derive(Serialize, Deserialize)]
pub struct FetchClient {
    pub client_id: String,
    pub visitor: String,
}

impl Steps for FetchClient {
    type Output = Client;

    async fn run_in(self, object: &Object) -> Result<Client> {
        // The topic names the visitor, so that one visitor's limit cannot fail another's call. It names
        // the minute, so that a fetch that the runtime cut short cannot hold up later ones.
        let minute = object.edge.now().seconds() / MINUTE;
        let topic = format!("fetched {minute} {} {}", self.visitor, self.client_id);
        let is_first = object.host.count_waiting(&topic) == 0;
        let news = object.host.wait_for(&topic, MAX_WAIT_MILLIS);
        if is_first {
            object.edge.in_background(self.fetch_and_notify(object.clone(), topic.clone()))?;
        }
        let lost = || Code::TemporarilyUnavailable.because("a fetch was cut short; try again");
        let outcome = news.await.ok_or_else(lost)?;
        parse_own(outcome.as_bytes())
            .map_err(|_| Error::internal("unreadable outcome of a fetch"))?
    }
}

impl FetchClient {
    async fn fetch_and_notify(self, object: Object, topic: String) -> Result<()> {
        let outcome = serde_json::to_string(&self.fetch(&object).await).map_err(Error::internal)?;
        object.host.notify(&topic, &outcome);
        Ok(())
    }

    async fn fetch(&self, object: &Object) -> Result<Client> {
        let edge = &object.edge;
        let fallback = match object.run(PlanFetch(self.client_id.clone()))? {
            FetchPlan::Use(copy) => return Ok(copy),
            FetchPlan::Fetch { fallback } => fallback,
            FetchPlan::FetchUnknown => {
                let limit = edge.company.config.rate_limits.document_fetches_per_visitor;
                edge.count(&Count::new(&edge.company, "unknown agents", &[&self.visitor], limit))
                    .await?;
                None
            }
        };
        let mut fetched = fetch_client(edge, &self.client_id).await;
        if fetched.as_ref().is_err_and(|failure| failure.is_worth_retrying()) {
            object.host.wait_for("the end of a pause", RETRY_PAUSE_MILLIS.into()).await;
            fetched = fetch_client(edge, &self.client_id).await;
        }
        match fetched {
            Ok(client) => {
                object.run(StoreClient(client.clone()))?;
                Ok(client)
            }
            Err(failure) => failure.fall_back_on(fallback),
        }
    }
}
