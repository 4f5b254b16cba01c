//! Everything that an object can be asked. During a deploy the Worker and an object may run different
//! releases, so a call keeps its name and its members.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::consent::decision::{ListDecisions, RecordDecision};
use vxp_relationship::consent::pending::{Decide, NoteConsent, OpenConsent, Poll, ReadConsent};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::export::Export;
use vxp_relationship::customer::party::{EraseFromParty, NextParty};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::{Count, Refund, Spend};
use vxp_relationship::oauth::client_cache::{IsNewClient, KeepClient, LookUpClient, StoreClient};
use vxp_relationship::oauth::delegation::{Redeem, Refresh};
use vxp_relationship::oauth::token::{Admit, Surrender};
use vxp_relationship::operation::held::{FollowHeld, HoldRequest};
use vxp_relationship::operation::negotiate::{Accept, Counter};
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::request::{CheckRequest, FollowRequest, Propose};
use vxp_relationship::operation::staff::{ListUnsettled, ReadOperation, Review, Settle};
use vxp_relationship::overview::read::ReadConnections;
use vxp_relationship::poppy::append::Append;
use vxp_relationship::poppy::offer::{DecideOffer, ReadOffer};
use vxp_relationship::poppy::post::Post;
use vxp_relationship::poppy::read::ReadEvents;
use vxp_relationship::poppy::respond::Respond;
use vxp_relationship::poppy::sign_in::UseSignIn;
use vxp_relationship::relationship::outbox::{CancelEntry, ListEntries, NoteRead, ReadEntry};
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::relationship::reply::Reply;
use vxp_relationship::relationship::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship,
};
use vxp_relationship::store::UseCase;

use super::remote::{Message, decode};
use super::{Object, SendRequest};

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
            async fn dispatch(&self, name: &str, call: &str) -> Result<Box<RawValue>> {
                match name {
                    $($use_case::NAME => encode(&decode::<$use_case>(name, call)?.run_in(self).await?),)+
                    $($call::NAME => encode(&decode::<$call>(name, call)?.run_in(self).await?),)+
                    _ => Err(Error::internal(format!("unknown call {name}"))),
                }
            }
        }
    };
}

calls! {
    one_transaction:
        // Guard
        Count, Refund, Spend, LookUpClient, StoreClient, KeepClient, IsNewClient,
        // Guard or Customer
        Admit, Surrender,
        // Support, in a Customer or a Party
        ListEvents, ReadEvent, ReplayEvents, Export, NextParty, Erase, EraseFromParty, ConfirmErasure,
        // Consent
        OpenConsent, ReadConsent, Decide, NoteConsent, Poll,
        // Party
        HoldRequest, FollowHeld,
        // Customer
        ReadConnections,
        RecordDecision, ListDecisions, Redeem, Refresh, ReadRelationship, ListRelationships,
        RevokeRelationship, RevokeAllRelationships, RevokeDelegation, ReadEntry, ListEntries, CancelEntry,
        UseSignIn, ReadOffer, DecideOffer, NoteRead,
        CheckRequest, Propose, FollowRequest, ReadOperation, ListUnsettled;
    several_steps:
        Post, ReadEvents, Append, Respond,
        SendRequest, Reply, Accept, Counter, Review, Settle, ReadProof;
}

impl Object {
    pub async fn answer(mut self, name: &str, message: &str) -> Result<Box<RawValue>> {
        let Message { request_id, admit, call } = decode(name, message)?;
        self.edge.request_id = request_id;
        admit.map_or(Ok(()), |admit| self.run(admit))?;
        self.dispatch(name, call.get()).await
    }
}

fn encode(output: &impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(output).map_err(Error::internal)
}
