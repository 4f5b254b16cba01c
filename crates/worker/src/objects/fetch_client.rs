//! Fetching an agent's documents in its Guard, where calls that come together can share one fetch.

use js_sys::Promise;
use serde::{Deserialize, Serialize};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::Count;
use vxp_relationship::json::parse_own;
use vxp_relationship::oauth::client::{Client, RETRY_PAUSE_MILLIS};
use vxp_relationship::oauth::client_cache::{FetchPlan, PlanFetch, StoreClient};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::{Json, Object, Steps};
use crate::clients::fetch_client;
use crate::platform::{now, set_timeout, thrown};

/// For an agent's first call, and for each of its requests for consent.
#[derive(Serialize, Deserialize)]
pub struct FetchClient {
    pub client_id: String,
    pub visitor: String,
}

impl Steps for FetchClient {
    type Output = Client;

    async fn run_in(self, object: &Object) -> Result<Client> {
        // With the visitor in the key, one visitor's limit fails no other's call. With the minute, a fetch
        // that the runtime cut short, and that never settles, holds up no later one.
        let minute = now().seconds() / MINUTE;
        let key = JsValue::from(format!("{minute} {} {}", self.visitor, self.client_id));
        let fetches = object.memory.fetches();
        if !fetches.has(&key) {
            let (object, done) = (object.clone(), key.clone());
            let shared = future_to_promise(async move {
                let outcome = self.fetch(&object).await;
                object.memory.fetches().delete(&done);
                Ok(Json::of(&outcome).map_err(|error| error.description)?.0.into())
            });
            fetches.set(&key, &shared);
        }
        let shared: Promise = fetches.get(&key).unchecked_into();
        let outcome = JsFuture::from(shared).await.map_err(thrown)?.as_string().unwrap_or_default();
        parse_own(outcome.as_bytes())
            .map_err(|_| Error::internal("unreadable outcome of a fetch"))?
    }
}

impl FetchClient {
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
            pause(RETRY_PAUSE_MILLIS).await?;
            fetched = fetch_client(edge, &self.client_id).await;
        }
        match fetched {
            Ok(client) => object.run(StoreClient(client.clone())).map(|()| client),
            Err(failure) => failure.fall_back_on(fallback),
        }
    }
}

async fn pause(millis: u32) -> Result<()> {
    let passed = Promise::new(&mut |resolve, _| {
        set_timeout(&resolve, millis.into());
    });
    JsFuture::from(passed).await.map(drop).map_err(thrown)
}
