//! Keys, agents' statuses and the pause.

use vxp_relationship::admin::agents::{NewStatus, SetAgentStatus};
use vxp_relationship::admin::keys::{
    CreateKey, CreatedKey, KeyPage, KeyView, ListKeys, NewKey, RevokeKey,
};
use vxp_relationship::admin::pause::{Pause, ReadPause, SetPause};
use vxp_relationship::error::Result;

use super::Api;
use super::input::{Body, NoQuery};
use super::route::{CompanyRoute, WithStatus, company_routes};
use super::search::{ByStatus, Unfiltered};
use crate::http::Request;
use crate::index::{Agent, AgentPage};
use crate::objects::{Json, ServedBy, class};

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// List agents, with their status and figures
    "agents": GET "/agents" => agents,
        scopes: [Admin, Read];

    /// Block or allow an agent
    ///
    /// A blocked agent gets no consent or delivery, and cannot answer or accept. Its relationships stay.
    "setAgentStatus": PUT "/agents/{client_id}" => set_agent_status,
        scopes: [Admin];

    /// Make a key
    ///
    /// It can have only scopes that your own key has, and cannot outlast it.
    "createKey": POST "/keys" => create_key,
        scopes: [Admin];

    /// List the keys that were made here
    "keys": GET "/keys" => keys,
        scopes: [Admin];

    /// Revoke a key
    "revokeKey": DELETE "/keys/{key_id}" => revoke_key,
        scopes: [Admin],
        refusals: [KeyNotFound];

    /// Read whether the service is paused
    "pause": GET "/pause" => pause,
        scopes: [Admin, Read];

    /// Pause the service, or let it go on
    ///
    /// Within 30 seconds no attempt or execution starts, and new sends get 503.
    "setPause": PUT "/pause" => set_pause,
        scopes: [Admin];
};

async fn change<C: ServedBy<class::Controls>>(api: &Api, call: C) -> Result<C::Output> {
    let output = api.edge.controls_object().ask(&call).await?;
    api.edge.reload_controls().await;
    Ok(output)
}

async fn agents(
    api: &Api,
    _: &Request,
    ByStatus(window, status): ByStatus,
) -> Result<Json<AgentPage>> {
    Ok(Json::of(&api.edge.agents(status, &window).await?))
}

async fn set_agent_status(
    api: &Api,
    request: &Request,
    Body(body): Body<NewStatus>,
) -> Result<Json<Agent>> {
    let standing =
        change(api, SetAgentStatus { client_id: request.param("client_id")?.into(), body }).await?;
    Ok(Json::of(&api.edge.agent(standing).await))
}

async fn create_key(
    api: &Api,
    _: &Request,
    Body(body): Body<NewKey>,
) -> Result<WithStatus<201, CreatedKey>> {
    let created = change(api, CreateKey { by: api.power.clone(), body }).await?;
    Ok(WithStatus(Json::assumed(created)))
}

async fn keys(api: &Api, _: &Request, Unfiltered(window): Unfiltered) -> Result<Json<KeyPage>> {
    api.edge.controls_object().ask_shaped(&ListKeys(window)).await
}

async fn revoke_key(api: &Api, request: &Request, _: NoQuery) -> Result<Json<KeyView>> {
    change(api, RevokeKey(request.param("key_id")?.into())).await.map(Json::assumed)
}

async fn pause(api: &Api, _: &Request, _: NoQuery) -> Result<Json<Pause>> {
    api.edge.controls_object().ask_shaped(&ReadPause).await
}

async fn set_pause(api: &Api, _: &Request, Body(body): Body<SetPause>) -> Result<Json<Pause>> {
    change(api, body).await.map(Json::assumed)
}
