//! A row of the company's table. Its handler's signature says what the route takes and answers, both
//! to the dispatcher and to the OpenAPI document.

use serde::Serialize;
use vxp_relationship::admin::keys::Scope;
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
/// after which clients name their methods; the method, path and handler; the scopes, any of which lets
/// a key call it; and each `Code` that it refuses with, beyond those of every route.
macro_rules! company_routes {
    ($(
        $(#[doc = $doc:literal])+
        $id:literal: $method:ident $path:literal => $handler:path, scopes: [$($scope:ident),+]
            $(, refusals: [$($refusal:ident),+ $(,)?])?;
    )+) => {
        &[$($crate::routes::company::route::CompanyRoute {
            route: $crate::routes::table::Route {
                methods: &[stringify!($method)],
                path: $path,
                handler: |api, request| {
                    let scopes = &[$(vxp_relationship::admin::keys::Scope::$scope),+];
                    Box::pin($crate::routes::company::route::serve(api, request, scopes, $handler))
                },
            },
            #[cfg(feature = "schema")]
            describe: || $crate::routes::company::description::Description {
                id: $id,
                method: stringify!($method),
                path: $path,
                scopes: &[$(vxp_relationship::admin::keys::Scope::$scope),+],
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
    scopes: &[Scope],
    handler: impl AsyncFn(&Api, &Request, I) -> Result<O>,
) -> Result<Response> {
    api.power.require_any(scopes)?;
    let input = I::read(request).await?;
    handler(api, request, input).await?.into_response()
}

/// What a handler gives.
pub trait Output {
    type Body: Serialize;
    /// Each status that it can have, with its meaning.
    #[cfg(feature = "schema")]
    const STATUSES: &'static [(u16, &'static str)] = &[(200, "Done.")];
    #[cfg(feature = "schema")]
    const MEDIA_TYPE: &'static str = "application/json";

    fn into_response(self) -> Result<Response>;
}

impl<T: Serialize> Output for Json<T> {
    type Body = T;

    fn into_response(self) -> Result<Response> {
        Response::json(200, &self)
    }
}

/// An answer whose status is not 200.
pub struct WithStatus<const STATUS: u16, T>(pub Json<T>);

impl<const STATUS: u16, T: Serialize> Output for WithStatus<STATUS, T> {
    type Body = T;
    #[cfg(feature = "schema")]
    const STATUSES: &'static [(u16, &'static str)] = &[(STATUS, "Stored.")];

    fn into_response(self) -> Result<Response> {
        Response::json(STATUS, &self.0)
    }
}
