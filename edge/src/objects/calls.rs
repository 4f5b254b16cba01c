//! Everything that an object can be asked. During a deploy the Worker and an object may run different
//! releases, so a call keeps its name and its members.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::consent::decision::{ListDecisions, RecordDecision};
use vxp_relationship::consent::pending::{Decide, NoteConsent, OpenConsent, Poll, ReadConsent};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::{Count, Refund, Spend};
use vxp_relationship::oauth::client_cache::{KeepClient, LookUpClient, StoreClient};
use vxp_relationship::oauth::delegation::{Redeem, Refresh};
use vxp_relationship::oauth::token::{Admit, Surrender};
use vxp_relationship::relationship::initiate::{Initiate, Initiated};
use vxp_relationship::relationship::outbox::{CancelEntry, ListEntries, ReadEntry};
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::relationship::reply::{RecordReply, Reply};
use vxp_relationship::relationship::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship,
};
use vxp_relationship::store::UseCase;
use vxp_relationship::wake::Work;

use super::Object;
use super::remote::Message;

pub trait Call: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned;

    async fn run_in(self, object: &Object) -> Result<Self::Output>;
}

macro_rules! calls {
    (one_transaction: $($use_case:ident),+; several_steps: $($call:ident),+;) => {
        $(impl Call for $use_case {
            const NAME: &'static str = stringify!($use_case);
            type Output = <Self as UseCase>::Output;

            async fn run_in(self, object: &Object) -> Result<Self::Output> {
                object.run(self)
            }
        })+

        impl Object {
            pub async fn answer(&self, name: &str, message: &str) -> Result<Box<RawValue>> {
                match name {
                    $($use_case::NAME => self.answer_call::<$use_case>(message).await,)+
                    $($call::NAME => self.answer_call::<$call>(message).await,)+
                    _ => Err(Error::internal(format!("unknown call {name}"))),
                }
            }
        }
    };
}

calls! {
    one_transaction:
        // Guard
        Count, Refund, Spend, LookUpClient, StoreClient, KeepClient,
        // Guard or Customer
        Admit, Surrender,
        // Consent
        OpenConsent, ReadConsent, Decide, NoteConsent, Poll,
        // Customer
        RecordDecision, ListDecisions, Redeem, Refresh, ReadRelationship, ListRelationships,
        RevokeRelationship, RevokeAllRelationships, RevokeDelegation, ReadEntry, ListEntries, CancelEntry;
    several_steps:
        SendRequest, Reply;
}

impl Object {
    async fn answer_call<C: Call>(&self, message: &str) -> Result<Box<RawValue>> {
        let Message::<C> { admit, call } = serde_json::from_str(message)
            .map_err(|_| Error::internal(format!("unreadable {}", C::NAME)))?;
        admit.map_or(Ok(()), |admit| self.run(admit))?;
        to_raw_value(&call.run_in(self).await?).map_err(Error::internal)
    }
}

/// The output is the HTTP status and the outbox record.
#[derive(Serialize, Deserialize)]
pub struct SendRequest {
    pub request: Initiate,
    pub respond_async: bool,
}

impl Call for SendRequest {
    const NAME: &'static str = "SendRequest";
    type Output = (u16, Box<RawValue>);

    async fn run_in(self, object: &Object) -> Result<Self::Output> {
        let (status, record) = match object.run(self.request)? {
            Initiated::Repeat(record) => (200, record),
            Initiated::Recorded(entry, attempt) if self.respond_async => {
                object.start(Work::Deliver(attempt))?;
                (202, entry.view())
            }
            Initiated::Recorded(entry, attempt) => match object.deliver(attempt).await? {
                Some(record) => (201, record),
                None => (201, object.run(ReadEntry(entry.key))?),
            },
        };
        Ok((status, to_raw_value(&record).map_err(Error::internal)?))
    }
}

impl Call for Reply {
    const NAME: &'static str = "Reply";
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let receipt = object.edge.sign(&object.run(&self)?).await?;
        object.run(RecordReply { reply: self, receipt })
    }
}
