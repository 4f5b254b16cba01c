//! Records that say something about a customer, and so are exported and erased.

use serde_json::Value;

use super::{Record, Tx};
use crate::error::Result;
use crate::seal::Address;

pub(crate) trait Personal: Record {
    /// The record's `type` in an export.
    const TYPE: &'static str;

    /// Whether the record is about this customer. Only a Party object holds records of several
    /// customers.
    fn is_about(&self, _customer: &Address) -> bool {
        true
    }

    fn export(self, tx: &mut Tx) -> Result<Value>;
}
