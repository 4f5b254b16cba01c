//! The methods with which version 0.1 gave a record's view as JSON. Each view now has a type.

use serde_json::{Value, json};

use crate::clock::Instant;
use crate::config::Config;
use crate::consent::decision::Decision;
use crate::operation::record::Operation;
use crate::relationship::record::Relationship;

impl Decision {
    #[deprecated(note = "use `granted` and `terms`")]
    pub fn summary(&self) -> Value {
        json!(self.to_summary())
    }

    #[deprecated(note = "run `ListDecisions`")]
    pub fn evidence(&self) -> Value {
        json!(self.to_evidence())
    }
}

impl Operation {
    #[deprecated(note = "run `ReadOperation`")]
    pub fn company_view(&self, config: &Config) -> Value {
        json!(self.for_company(config))
    }
}

impl Relationship {
    #[deprecated(note = "run `ReadRelationship`")]
    pub fn company_view(&self, now: Instant) -> Value {
        json!(self.for_company(now))
    }
}
