//! A message on its way to a conversation (R14, R15).

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::payload::Payload;
use crate::clock::Instant;
use crate::company::Company;
use crate::jose::Jws;
use crate::relationship::record::Relationship;
use crate::seal::Address;

/// Runs in the Party object. The output is false if the account has no open conversation there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Append {
    pub party: Address,
    pub(crate) customer: Address,
    pub(crate) hold_until: Instant,
    /// The message's id, which is the same at every attempt.
    pub(crate) message_id: String,
    pub(crate) preferred_conversation: Option<String>,
    pub(crate) entry_key: Option<String>,
    pub(crate) payload: Payload,
}

impl Append {
    pub(super) fn new(
        company: &Company,
        to: &Relationship,
        message_id: &str,
        payload: Payload,
    ) -> Self {
        Self {
            party: company.secrets.sealer.party_address(&to.party),
            customer: company.secrets.sealer.customer_address(&to.customer_id),
            hold_until: to.expires_at,
            message_id: message_id.into(),
            preferred_conversation: None,
            entry_key: None,
            payload,
        }
    }

    /// Wraps a company's request for a conversation (R15).
    pub(crate) fn request(
        company: &Company,
        to: &Relationship,
        entry: &Entry,
        message: Jws,
    ) -> Self {
        let payload = Payload::CompanyRequest {
            relationship_id: to.id.clone(),
            action: entry.claims.action.clone(),
            message,
            content: entry.claims.content.clone(),
        };
        Self { entry_key: Some(entry.key.clone()), ..Self::new(company, to, &entry.id, payload) }
    }
}
