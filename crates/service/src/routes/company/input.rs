//! What a handler takes beside its path: a query, a body, or nothing.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use vxp_relationship::error::{Code, Result, parse_body};
use vxp_relationship::store::PageRequest;

use crate::http::Request;

pub trait Input: Sized {
    async fn read(request: &Request) -> Result<Self>;
}

impl Input for () {
    async fn read(_: &Request) -> Result<Self> {
        Ok(())
    }
}

/// For a handler that has a refusal of its own to put first.
impl<I: Input> Input for Result<I> {
    async fn read(request: &Request) -> Result<Self> {
        Ok(I::read(request).await)
    }
}

/// Each member of `T` is a parameter, as optional text. The handler judges that text, so that its
/// refusal can say what the parameter must be. With `deny_unknown_fields`, any other parameter is refused.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> Input for Query<T> {
    async fn read(request: &Request) -> Result<Self> {
        let query = serde_json::from_value(request.query_object().into());
        query.map(Self).map_err(|error| Code::InvalidRequest.because(error.to_string()))
    }
}

/// The input of a route that takes no parameter, and refuses any.
pub type NoQuery = Query<Nothing>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

pub struct Body<T>(pub T);

impl<T: DeserializeOwned> Input for Body<T> {
    async fn read(request: &Request) -> Result<Self> {
        parse_body(&request.body().await?).map(Self)
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PageQuery {
    /// The most items that a page may have.
    #[cfg_attr(feature = "schema", schemars(with = "Option<usize>", range(min = 1, max = PageRequest::MAX_LIMIT)))]
    #[cfg_attr(feature = "schema", schemars(extend("default" = PageRequest::default().limit())))]
    pub limit: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl PageQuery {
    pub fn parse(&self) -> Result<PageRequest> {
        PageRequest::parse(self.limit.as_deref(), self.cursor.as_deref())
    }
}
