//! What a console needs of the configuration to show words in place of ids.

use serde::Serialize;
use vxp_relationship::config::{ActionKind, Wording};
use vxp_relationship::error::Result;

use super::Api;
use super::input::NoQuery;
use crate::http::Request;
use crate::objects::Json;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Configuration {
    company: String,
    issuer: String,
    /// The language that every wording has.
    locale: String,
    actions: Vec<ConfiguredAction>,
    capabilities: Vec<Worded>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ConfiguredAction {
    #[serde(flatten)]
    worded: Worded,
    kind: ActionKind,
    options: Vec<Worded>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Worded {
    id: String,
    /// By language tag.
    wording: Wording,
}

fn worded(id: &str, wording: &Wording) -> Worded {
    Worded { id: id.into(), wording: wording.clone() }
}

pub async fn read(api: &Api, _: &Request, _: NoQuery) -> Result<Json<Configuration>> {
    let config = &api.edge.company.config;
    let actions = config.actions.iter().map(|action| ConfiguredAction {
        worded: worded(&action.id, &action.wording),
        kind: action.kind,
        options: action.options.iter().map(|it| worded(&it.id, &it.wording)).collect(),
    });
    Ok(Json::of(&Configuration {
        company: config.company.name.clone(),
        issuer: config.issuer.clone(),
        locale: config.company.locale.clone(),
        actions: actions.collect(),
        capabilities: config.capabilities.iter().map(|it| worded(&it.id, &it.wording)).collect(),
    }))
}
