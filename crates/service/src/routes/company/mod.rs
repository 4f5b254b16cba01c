//! The company's API: who may call it, and what its handlers share.

mod admin;
mod batches;
mod configuration;
mod consent;
#[cfg(feature = "schema")]
pub mod description;
mod export;
mod input;
mod lists;
mod operations;
mod relationships;
mod requests;
mod route;
mod running;
mod search;
mod sending;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use vxp_relationship::admin::keys::{Power, invalid_key};
use vxp_relationship::backend::undelivered::event_not_found;
use vxp_relationship::batch::record::batch_not_found;
use vxp_relationship::company::require_customer_id;
use vxp_relationship::context::Author;
use vxp_relationship::error::{Error, Result, require_text};
use vxp_relationship::lifecycle::revoke::delegation_not_found;
use vxp_relationship::oauth::token::credential;
use vxp_relationship::operation::staff::operation_not_found;
use vxp_relationship::outbox::entry;
use vxp_relationship::relationship::gate;
use vxp_relationship::seal::{Address, IdKind, Place};
use vxp_relationship::store::Shaped;

use self::route::CompanyRoute;
use crate::deployment::Edge;
use crate::http::Request;
use crate::objects::{Json, ServedBy, class};

pub const PREFIX: &str = "/company/v1";
const MAX_ACTOR_CHARS: usize = 200;

/// The routes of one topic. Its name and `about` are a tag of the OpenAPI document.
pub struct Group {
    #[cfg_attr(not(feature = "schema"), expect(dead_code))]
    name: &'static str,
    #[cfg_attr(not(feature = "schema"), expect(dead_code))]
    about: &'static str,
    pub routes: &'static [CompanyRoute],
}

pub const GROUPS: &[Group] = &[
    Group {
        name: "requests",
        about: "Questions, notices and proposals to a customer's agent.",
        routes: requests::ROUTES,
    },
    Group {
        name: "relationships",
        about: "What customers have allowed, and ending it.",
        routes: relationships::ROUTES,
    },
    Group { name: "consent", about: "Approval behind your own login.", routes: consent::ROUTES },
    Group {
        name: "operations",
        about: "Changes in your system that a person approved.",
        routes: operations::ROUTES,
    },
    Group {
        name: "running",
        about: "Health, undelivered events, export and erasure.",
        routes: running::ROUTES,
    },
    Group {
        name: "lists",
        about: "Across all customers, a few seconds behind.",
        routes: lists::ROUTES,
    },
    Group { name: "batches", about: "Many requests at once.", routes: batches::ROUTES },
    Group { name: "admin", about: "Keys, agents and the pause.", routes: admin::ROUTES },
];

/// A kind of record that a path names.
#[derive(Clone, Copy)]
struct Named {
    param: &'static str,
    kind: IdKind,
    /// The refusal of an id that we did not make.
    missing: fn() -> Error,
}

const BATCH: Named = Named { param: "batch_id", kind: IdKind::Batch, missing: batch_not_found };
const DELEGATION: Named =
    Named { param: "delegation_id", kind: IdKind::Delegation, missing: delegation_not_found };
const ENTRY: Named = Named { param: "outbox_id", kind: IdKind::Outbox, missing: entry::not_found };
const EVENT: Named = Named { param: "event_id", kind: IdKind::Event, missing: event_not_found };
const OPERATION: Named =
    Named { param: "operation_id", kind: IdKind::Operation, missing: operation_not_found };
const RELATIONSHIP: Named =
    Named { param: "relationship_id", kind: IdKind::Relationship, missing: gate::not_found };

/// A caller that has shown an API key.
pub struct Api {
    edge: Edge,
    power: Power,
}

/// `VXP-Actor`. A name that is not ASCII may be percent-encoded, since not every client can send it as it is.
fn actor_name(request: &Request) -> Result<Option<String>> {
    let Some(header) = request.header("vxp-actor").filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    let name = percent_decode_str(&header).decode_utf8_lossy().into_owned();
    require_text("VXP-Actor", &name, MAX_ACTOR_CHARS)?;
    Ok(Some(name))
}

impl Api {
    pub async fn authenticate(edge: Edge, request: &Request) -> Result<Self> {
        let authorization = request.header("authorization");
        let key = credential(authorization.as_deref(), "Bearer").ok_or_else(invalid_key)?;
        let power = edge.power_of(key).await?;
        let author = Author::Company { key: power.key_id.clone(), name: actor_name(request)? };
        Ok(Self { edge: edge.acting_as(author), power })
    }

    fn locate(&self, named: Named, id: &str) -> Result<Place> {
        self.edge.company.secrets.sealer.locate(named.kind, id).ok_or_else(named.missing)
    }

    /// The address of the customer that the path names.
    fn customer(&self, request: &Request) -> Result<Address> {
        let customer_id = request.param("customer_id")?;
        require_customer_id("customer_id", customer_id)?;
        Ok(self.edge.company.secrets.sealer.customer_address(customer_id))
    }

    /// The place of the record that the path names.
    fn place(&self, named: Named, request: &Request) -> Result<Place> {
        self.locate(named, request.param(named.param)?)
    }

    /// Answers with a call about the record that the path names. `call` is given the record's key.
    async fn ask_about<C: Shaped + ServedBy<class::Customer, Output = Value>>(
        &self,
        named: Named,
        request: &Request,
        call: impl FnOnce(String) -> C,
    ) -> Result<Json<C::Shape>> {
        let Place { address, key } = self.place(named, request)?;
        self.edge.customer(&address).ask_shaped(&call(key)).await
    }

    /// Answers with a call to the customer that the path names.
    async fn ask_customer<C: Shaped + ServedBy<class::Customer, Output = Value>>(
        &self,
        request: &Request,
        call: C,
    ) -> Result<Json<C::Shape>> {
        self.edge.customer(&self.customer(request)?).ask_shaped(&call).await
    }
}
