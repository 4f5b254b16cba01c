//! Use cases whose output is the body of a response.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Tx, UseCase};
use crate::error::Result;

/// A use case with a typed body. As a [`UseCase`] it gives that body as JSON, which the Worker passes
/// on unread: during a deploy, the object that wrote it may run another release.
pub trait Shaped {
    type Shape: Serialize;

    fn shape(self, tx: &mut Tx) -> Result<Self::Shape>;
}

impl<U: Shaped> UseCase for U {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        Ok(json!(self.shape(tx)?))
    }
}
