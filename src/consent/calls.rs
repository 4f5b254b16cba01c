//! What the company's backend is asked while a person signs in and decides, and what it answers.

use serde::{Deserialize, Serialize};

use super::contact::Contact;
use crate::backend::webhook::{Answered, Webhook};

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FindCustomers<'a> {
    pub contact: &'a Contact,
}

impl Webhook for FindCustomers<'_> {
    const TYPE: &'static str = "customers.find";
}

impl Answered for FindCustomers<'_> {
    type Answer = FoundCustomers;
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FoundCustomers {
    pub customer_ids: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SendCode<'a> {
    pub customer_id: &'a str,
    pub contact: &'a Contact,
    pub code: &'a str,
    pub message: &'a str,
    pub locale: &'a str,
}

impl Webhook for SendCode<'_> {
    const TYPE: &'static str = "code.send";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DescribeResource<'a> {
    pub customer_id: &'a str,
    pub capability: &'a str,
    pub identifier: &'a str,
    pub locale: &'a str,
}

impl Webhook for DescribeResource<'_> {
    const TYPE: &'static str = "resource.describe";
}

impl Answered for DescribeResource<'_> {
    type Answer = ResourceDescription;
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResourceDescription {
    /// Null if the resource is missing, or someone else's.
    #[cfg_attr(feature = "schema", schemars(with = "crate::shape::Nullable<String>"))]
    pub description: Option<String>,
}
