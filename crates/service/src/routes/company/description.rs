//! The company's routes as crates/openapi reads them.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use vxp_relationship::admin::keys::Scope;
use vxp_relationship::error::{Code, Result};

use super::input::{Body, Query};
use super::route::Output;
use super::{Api, GROUPS};
use crate::http::Request;

pub use crate::routes::health::{FailedChecks, HealthChecked};

pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

/// One tag of the document.
pub struct Topic {
    pub name: &'static str,
    pub about: &'static str,
    pub routes: Vec<Description>,
}

pub fn topics() -> Vec<Topic> {
    let topics = GROUPS.iter().map(|group| Topic {
        name: group.name,
        about: group.about,
        routes: group.routes.iter().map(|row| (row.describe)()).collect(),
    });
    topics.collect()
}

pub struct Description {
    pub id: &'static str,
    pub method: &'static str,
    pub path: &'static str,
    pub scopes: &'static [Scope],
    /// The lines of the row's doc comment.
    pub doc: &'static [&'static str],
    pub refusals: &'static [Code],
    pub signature: Signature,
}

pub struct Signature {
    pub input: InputSchemas,
    pub answer: SchemaOf,
    pub media_type: &'static str,
    pub statuses: &'static [(u16, &'static str)],
}

impl Signature {
    pub(super) fn of<I: DescribedInput, O: Output<Body: JsonSchema>>(
        _handler: impl AsyncFn(&Api, &Request, I) -> Result<O>,
    ) -> Self {
        Self {
            input: I::schemas(),
            answer: SchemaGenerator::subschema_for::<O::Body>,
            statuses: O::STATUSES,
            media_type: O::MEDIA_TYPE,
        }
    }
}

/// The members of `query` and `headers` are the parameters.
#[derive(Default)]
pub struct InputSchemas {
    pub query: Option<SchemaOf>,
    pub headers: Option<SchemaOf>,
    pub body: Option<SchemaOf>,
}

pub(super) trait DescribedInput {
    fn schemas() -> InputSchemas;
}

impl DescribedInput for () {
    fn schemas() -> InputSchemas {
        InputSchemas::default()
    }
}

impl<I: DescribedInput> DescribedInput for Result<I> {
    fn schemas() -> InputSchemas {
        I::schemas()
    }
}

impl<T: JsonSchema> DescribedInput for Query<T> {
    fn schemas() -> InputSchemas {
        InputSchemas { query: Some(T::json_schema), ..InputSchemas::default() }
    }
}

impl<T: JsonSchema> DescribedInput for Body<T> {
    fn schemas() -> InputSchemas {
        InputSchemas { body: Some(SchemaGenerator::subschema_for::<T>), ..InputSchemas::default() }
    }
}
