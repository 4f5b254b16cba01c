//! Records that say something about a customer, and so are exported and erased.

use super::shapes::{
    AgentRequestView, ConversationEventView, ConversationView, DelegationView, ExportedRecord,
    OperationHistory,
};
use crate::backend::events::Event;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::negotiation::held::Held;
use crate::operation::record::Operation;
use crate::operation::spending::Spending;
use crate::outbox::entry::{Entry, ReadEntry};
use crate::poppy::conversation::{self, Conversation};
use crate::relationship::delegation::Delegation;
use crate::relationship::record::Relationship;
use crate::relationship::shapes::Revoked;
use crate::seal::Address;
use crate::store::{Expiring, Record, Shaped, Tx};

pub(super) trait Personal: Record {
    /// Whether the record is about this customer. Only a Party object holds records of several.
    fn is_about(&self, _customer: &Address) -> bool {
        true
    }

    fn export(self, tx: &mut Tx) -> Result<ExportedRecord>;
}

impl Personal for Decision {
    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        Ok(ExportedRecord::Consent { data: self.to_evidence() })
    }
}

impl Personal for Delegation {
    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        let data = DelegationView {
            sub: self.subs().first().cloned(),
            delegation_id: self.id,
            client_id: self.client_id,
            client_name: self.client_name,
            granted: self.granted,
            redeemed_at: self.redeemed.map(|redeemed| redeemed.at.into()),
            expires_at: self.expires_at.into(),
            revoked: self.revoked.as_ref().map(Revoked::from),
        };
        Ok(ExportedRecord::Delegation { data })
    }
}

impl Personal for Relationship {
    fn export(self, tx: &mut Tx) -> Result<ExportedRecord> {
        Ok(ExportedRecord::Relationship { data: self.for_company(tx.now) })
    }
}

impl Personal for Entry {
    fn export(self, tx: &mut Tx) -> Result<ExportedRecord> {
        Ok(ExportedRecord::Outbox { data: ReadEntry(self.key).shape(tx)? })
    }
}

impl Personal for Operation {
    fn export(self, tx: &mut Tx) -> Result<ExportedRecord> {
        let operation = self.for_company(&tx.company.config);
        let data = Box::new(OperationHistory { operation, events: self.history.transitions() });
        Ok(ExportedRecord::Operation { data, proof: None })
    }
}

impl Personal for Event {
    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        Ok(ExportedRecord::Event { data: self.view()? })
    }
}

impl Personal for Spending {
    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        Ok(ExportedRecord::Spending { data: self })
    }
}

impl Personal for Expiring<Held> {
    fn is_about(&self, customer: &Address) -> bool {
        self.value.customer.as_ref().or(self.value.asked_as.as_ref()) == Some(customer)
    }

    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        let Held { id, capability, target, created_at, .. } = self.value;
        let data = AgentRequestView {
            request_id: id,
            operation: capability,
            target,
            created_at: created_at.into(),
        };
        Ok(ExportedRecord::AgentRequest { data })
    }
}

impl Personal for Expiring<Conversation> {
    fn is_about(&self, customer: &Address) -> bool {
        self.value.customer.as_ref() == Some(customer)
    }

    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        let Conversation { id, parent, closed, locale, .. } = self.value;
        let data = ConversationView {
            conversation_id: id,
            parent_conversation_id: parent,
            closed,
            locale,
        };
        Ok(ExportedRecord::Conversation { data })
    }
}

impl Personal for Expiring<conversation::Event> {
    fn is_about(&self, customer: &Address) -> bool {
        self.value.customer.as_ref() == Some(customer)
    }

    fn export(self, _: &mut Tx) -> Result<ExportedRecord> {
        let data = ConversationEventView {
            event: self.value.body,
            conversation_id: self.value.conversation,
        };
        Ok(ExportedRecord::ConversationEvent { data })
    }
}
