//! Records that say something about a customer, and so are exported and erased.

use serde_json::Value;

use super::{Record, Tx};
use crate::error::Result;
use crate::seal::Address;

pub(crate) trait Personal: Record {
    /// Its `type` in an export.
    const TYPE: &'static str;

    /// Only a Party object mixes customers.
    fn is_about(&self, _customer: &Address) -> bool {
        true
    }

    fn export(self, tx: &mut Tx) -> Result<Value>;
}
