//! Lists, statistics and metrics across customers, from the index.

use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::audit::AuditEntry;
use vxp_relationship::backend::shapes::Replayed;
use vxp_relationship::backend::undelivered::ReplayEvents;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::index::shapes::{
    ListedEvent, ListedOperation, ListedRelationship, ListedRequest,
};
use vxp_relationship::seal::Place;
use vxp_relationship::store::Window;

use super::input::{NoQuery, Query};
use super::route::{CompanyRoute, Output, company_routes};
use super::search::{Across, Audit, Events, Operations, Outbox, Relationships};
use super::{Api, EVENT};
use crate::http::{Request, Response};
use crate::index::{CountRequests, Grouping, Stats};
use crate::objects::Json;

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// List requests
    "listOutbox": GET "/outbox" => outbox,
        scopes: [Read];

    /// List relationships
    "listRelationships": GET "/relationships" => relationships,
        scopes: [Read];

    /// List operations
    "listOperations": GET "/operations" => operations,
        scopes: [Read];

    /// List the events that your backend has not taken
    "listEvents": GET "/events" => events,
        scopes: [Read];

    /// Send a page of those events again
    ///
    /// It takes the list's parameters. Call it again with `next` until that is null.
    "replayListedEvents": POST "/events/replay" => replay,
        scopes: [Admin];

    /// List who changed what
    ///
    /// `actor` is a key's id or a name.
    "audit": GET "/audit" => audit,
        scopes: [Admin];

    /// Count requests, deliveries and answers
    "stats": GET "/stats" => stats,
        scopes: [Read];

    /// Read the backlog, in Prometheus's format
    "metrics": GET "/metrics" => metrics,
        scopes: [Metrics];
};

/// Declares a list's page, and the handler that gives it.
macro_rules! list {
    ($name:ident: $page:ident of $item:ident, from $list:ident) => {
        #[derive(Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        struct $page {
            $name: Vec<$item>,
            /// Null on the last page.
            next: Option<String>,
        }

        async fn $name(api: &Api, _: &Request, query: Across<$list>) -> Result<Json<$page>> {
            let (items, next) = api.edge.search(&query.0).await?;
            Ok(Json::assumed(json!({stringify!($name): items, "next": next})))
        }
    };
}

list!(outbox: ListedRequestPage of ListedRequest, from Outbox);
list!(relationships: ListedRelationshipPage of ListedRelationship, from Relationships);
list!(operations: ListedOperationPage of ListedOperation, from Operations);
list!(events: ListedEventPage of ListedEvent, from Events);
list!(audit: AuditPage of AuditEntry, from Audit);

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ReplayedPage {
    #[serde(flatten)]
    replayed: Replayed,
    /// Null once the last page has been sent again.
    next: Option<String>,
}

async fn replay(api: &Api, _: &Request, query: Across<Events>) -> Result<Json<ReplayedPage>> {
    let (events, next) = api.edge.search(&query.0).await?;
    let mut replayed = 0;
    for id in events.iter().filter_map(|event| event.get("event_id")?.as_str()) {
        let Place { address, key } = api.locate(EVENT, id)?;
        match api.edge.customer(&address).ask(&ReplayEvents(Some(key))).await {
            Ok(_) => replayed += 1,
            // The backend has taken it since the index heard of it.
            Err(error) if error.code == Code::EventNotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Json::of(&ReplayedPage { replayed: Replayed { replayed }, next }))
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct StatsQuery {
    /// By default `day`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Grouping>"))]
    by: Option<String>,
    /// Only requests that were made then or later.
    since: Option<String>,
    /// Only requests that were made before then.
    until: Option<String>,
}

async fn stats(api: &Api, _: &Request, Query(query): Query<StatsQuery>) -> Result<Json<Stats>> {
    let by: Option<Grouping> = serde_json::from_value(query.by.into())
        .map_err(|_| Code::InvalidRequest.because("by: must be one of day, action, client_id"))?;
    let time =
        |name, text: Option<String>| text.map(|it| Window::parse_time(name, &it)).transpose();
    let call = CountRequests {
        by: by.unwrap_or_default(),
        since: time("since", query.since)?,
        until: time("until", query.until)?,
    };
    Ok(Json::of(&api.edge.stats(&call).await?))
}

struct Metrics(String);

impl Output for Metrics {
    type Body = String;
    #[cfg(feature = "schema")]
    const MEDIA_TYPE: &'static str = "text/plain";

    fn into_response(self) -> Result<Response> {
        Ok(Response::text(200, "text/plain; version=0.0.4; charset=utf-8", self.0))
    }
}

async fn metrics(api: &Api, _: &Request, _: NoQuery) -> Result<Metrics> {
    api.edge.metrics().await.map(Metrics)
}
