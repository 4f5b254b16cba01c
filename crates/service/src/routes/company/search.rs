//! The query of a list. `index::filter` says which filters each list has.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde_json::Value;
use vxp_relationship::context::AgentStatus;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::index::filter::{List, Search};
use vxp_relationship::index::own::SearchOwn;
use vxp_relationship::seal::Address;
use vxp_relationship::store::{PageRequest, Shaped, Window};

use super::Api;
use super::input::Input;
use crate::http::Request;
use crate::objects::{Json, ServedBy, class};

const WINDOW: [&str; 4] = ["limit", "cursor", "since", "until"];

/// A list, as a type.
pub trait Listed {
    const LIST: List;
}

macro_rules! listed {
    ($($name:ident: $list:ident),+) => {$(
        pub struct $name;

        impl Listed for $name {
            const LIST: List = List::$list;
        }
    )+};
}

listed!(Outbox: Outbox, Relationships: Relationship, Operations: Operation, Events: Event, Audit: Audit);

/// Takes the window out of a query, and leaves the filters.
fn split(request: &Request) -> Result<(Window, BTreeMap<String, String>)> {
    let query = request.query_object().into_iter();
    let mut filters: BTreeMap<_, _> =
        query.map(|(name, text)| (name, text.as_str().unwrap_or_default().to_owned())).collect();
    let window = Window::parse(|name| filters.get(name).map(String::as_str))?;
    filters.retain(|name, _| !WINDOW.contains(&name.as_str()));
    Ok((window, filters))
}

fn refuse_unknown(filters: &BTreeMap<String, String>, known: &[&str]) -> Result<()> {
    match filters.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => {
            let known = [known, &WINDOW].concat().join(", ");
            Err(Code::InvalidRequest
                .because(format!("{name}: is not a parameter here; there are {known}")))
        }
        None => Ok(()),
    }
}

fn filter_names(list: List) -> Vec<&'static str> {
    list.parameters().iter().map(|parameter| parameter.name).collect()
}

/// A list across customers.
pub struct Across<L>(pub Search, PhantomData<L>);

impl<L: Listed> Input for Across<L> {
    async fn read(request: &Request) -> Result<Self> {
        let (window, filters) = split(request)?;
        refuse_unknown(&filters, &filter_names(L::LIST))?;
        Ok(Self(Search { list: L::LIST, filters, window }, PhantomData))
    }
}

/// One customer's list. It ignores an unknown parameter, as it did in version 0.1.
pub struct Own<L>(Search, PhantomData<L>);

impl<L: Listed> Input for Own<L> {
    async fn read(request: &Request) -> Result<Self> {
        let (window, mut filters) = split(request)?;
        filters.retain(|name, _| {
            name != "customer_id" && filter_names(L::LIST).contains(&name.as_str())
        });
        Ok(Self(Search { list: L::LIST, filters, window }, PhantomData))
    }
}

impl<L> Own<L> {
    /// `unfiltered` makes the call for a query with no filter, which need not look at every record.
    pub async fn ask<C: Shaped + ServedBy<class::Customer, Output = Value>>(
        self,
        api: &Api,
        customer: &Address,
        relationship_key: Option<String>,
        unfiltered: impl FnOnce(PageRequest) -> C,
    ) -> Result<Json<C::Shape>> {
        let (search, customer) = (self.0, api.edge.customer(customer));
        if search.conditions(api.edge.now())?.is_empty() {
            return customer.ask_shaped(&unfiltered(search.window.page()?)).await;
        }
        customer.ask(&SearchOwn { search, relationship_key }).await.map(Json::assumed)
    }
}

/// A list that has no filter.
pub struct Unfiltered(pub Window);

impl Input for Unfiltered {
    async fn read(request: &Request) -> Result<Self> {
        let (window, filters) = split(request)?;
        refuse_unknown(&filters, &[])?;
        Ok(Self(window))
    }
}

pub struct ByStatus(pub Window, pub Option<AgentStatus>);

impl Input for ByStatus {
    async fn read(request: &Request) -> Result<Self> {
        let (window, mut filters) = split(request)?;
        refuse_unknown(&filters, &["status"])?;
        let status = serde_json::from_value(filters.remove("status").into())
            .map_err(|_| Code::InvalidRequest.because("status: must be one of allowed, blocked"))?;
        Ok(Self(window, status))
    }
}

#[cfg(feature = "schema")]
mod schemas {
    use schemars::{Schema, json_schema};
    use serde_json::json;

    use super::super::description::{DescribedInput, InputSchemas, SchemaOf};
    use super::*;

    fn query<'a>(filters: impl IntoIterator<Item = (&'a str, &'a [&'a str])>) -> Schema {
        let limit = PageRequest::default().limit();
        let mut properties = json!({
            "limit": {"type": "integer", "minimum": 1, "maximum": PageRequest::MAX_LIMIT, "default": limit},
            "cursor": {"type": "string", "description": "The `next` of the page before."},
            "since": {"type": "string", "format": "date-time", "description": "Only what was made then or later."},
            "until": {"type": "string", "format": "date-time", "description": "Only what was made before then."},
        });
        for (name, choices) in filters {
            let schema = if choices.is_empty() {
                json!({"type": "string"})
            } else {
                json!({"type": "string", "enum": choices})
            };
            properties = vxp_relationship::json::merged(properties, json!({name: schema}));
        }
        json_schema!({"type": "object", "properties": properties})
    }

    fn described(query: SchemaOf) -> InputSchemas {
        InputSchemas { query: Some(query), ..InputSchemas::default() }
    }

    impl<L: Listed> DescribedInput for Across<L> {
        fn schemas() -> InputSchemas {
            described(|_| query(L::LIST.parameters().iter().map(|it| (it.name, it.choices))))
        }
    }

    impl<L: Listed> DescribedInput for Own<L> {
        fn schemas() -> InputSchemas {
            described(|_| {
                let filters = L::LIST.parameters().iter().filter(|it| it.name != "customer_id");
                query(filters.map(|it| (it.name, it.choices)))
            })
        }
    }

    impl DescribedInput for Unfiltered {
        fn schemas() -> InputSchemas {
            described(|_| query([]))
        }
    }

    impl DescribedInput for ByStatus {
        fn schemas() -> InputSchemas {
            described(|_| query([("status", ["allowed", "blocked"].as_slice())]))
        }
    }
}
