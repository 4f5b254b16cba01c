//! The company's message that carried a proposal to the agent.

use serde::{Deserialize, Serialize};

use crate::agreement::claims::CompanyRequest;
use crate::error::Result;
use crate::store::{Record, Tx};

/// The one member of an outbox entry that an operation reads. Only the outbox writes entries.
#[derive(Serialize, Deserialize)]
struct Carrier {
    claims: CompanyRequest,
}

impl Record for Carrier {
    const KIND: &'static str = "outbox";
}

/// The signed request that carried a proposal, or `None` for an operation that the agent asked for.
pub(super) fn company_request(tx: &Tx, operation_key: &str) -> Result<Option<CompanyRequest>> {
    Ok(tx.get::<Carrier>(operation_key)?.map(|carrier| carrier.claims))
}
