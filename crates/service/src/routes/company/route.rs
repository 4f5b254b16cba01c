//! A row of the company's table. Its handler's signature says what the route takes and answers, both
//! to the dispatcher and to the OpenAPI document.

use serde::Serialize;
use vxp_relationship::error::Result;

use super::Api;
use super::input::Input;
use crate::http::{Request, Response};
use crate::objects::Json;
use crate::routes::table::Route;

pub struct CompanyRoute {
    pub route: Route<Api>,
    #[cfg(feature = "schema")]
    pub describe: fn() -> super::description::Description,
}

/// A row is: its doc comment, which gives the summary and then the description; the `operationId`,
/// after which clients name their methods; the method, path and handler; and each `Code` that it refuses with,
/// beyond those of every route.
macro_rules! company_routes {
    ($(
        $(#[doc = $doc:literal])+
        $id:literal: $method:ident $path:literal => $handler:path
            $(, refusals: [$($refusal:ident),+ $(,)?])?;
    )+) => {
        &[$($crate::routes::company::route::CompanyRoute {
            route: $crate::routes::table::Route {
                methods: &[stringify!($method)],
                path: $path,
                handler: |api, request| {
                    Box::pin($crate::routes::company::route::serve(api, request, $handler))
                },
            },
            #[cfg(feature = "schema")]
            describe: || $crate::routes::company::description::Description {
                id: $id,
                method: stringify!($method),
                path: $path,
                doc: &[$($doc),+],
                refusals: &[$($(vxp_relationship::error::Code::$refusal),+)?],
                signature: $crate::routes::company::description::Signature::of($handler),
            },
        }),+]
    };
}
pub(super) use company_routes;

pub async fn serve<I: Input, O: Output>(
    api: &Api,
    request: &Request,
    handler: impl AsyncFn(&Api, &Request, I) -> Result<O>,
) -> Result<Response> {
    let input = I::read(request).await?;
    let (status, body) = handler(api, request, input).await?.into_parts();
    Response::json(status, &body)
}

/// What a handler gives.
pub trait Output {
    type Body: Serialize;

    /// Each status that it can have, with its meaning.
    #[cfg(feature = "schema")]
    const STATUSES: &'static [(u16, &'static str)] = &[(200, "Done.")];

    fn into_parts(self) -> (u16, Json<Self::Body>);
}

impl<T: Serialize> Output for Json<T> {
    type Body = T;

    fn into_parts(self) -> (u16, Self) {
        (200, self)
    }
}
