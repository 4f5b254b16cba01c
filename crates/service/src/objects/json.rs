//! JSON whose type is known, but which is passed on unread.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vxp_relationship::error::Result;
use vxp_relationship::store::Shaped;

use super::{Object, Remote, ServedBy};

/// The JSON of a `T`. The Worker never reads it back into one: during a deploy, the object that wrote
/// it may run another release.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Json<T> {
    value: Value,
    #[serde(skip)]
    shape: PhantomData<T>,
}

impl<T: Serialize> Json<T> {
    pub fn of(shape: &T) -> Self {
        Self::assumed(json!(shape))
    }

    /// Wraps JSON that a use case wrote from a `T` without being [`Shaped`] as one.
    pub fn assumed(value: Value) -> Self {
        Self { value, shape: PhantomData }
    }

    pub fn into_value(self) -> Value {
        self.value
    }
}

impl Object {
    pub fn run_shaped<U: Shaped>(&self, use_case: U) -> Result<Json<U::Shape>> {
        self.run(use_case).map(Json::assumed)
    }
}

impl<C> Remote<C> {
    pub async fn ask_shaped<U>(&self, call: &U) -> Result<Json<U::Shape>>
    where
        U: Shaped + ServedBy<C, Output = Value>,
    {
        self.ask(call).await.map(Json::assumed)
    }
}
