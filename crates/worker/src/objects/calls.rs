//! Everything that an object can be asked. During a deploy the Worker and an object may run different
//! releases, so a call keeps its name and its members.

use futures_util::FutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::consent::decision::{ListDecisions, RecordDecision};
use vxp_relationship::consent::one_time_code::{AskForCode, ShareTry, UseCode};
use vxp_relationship::consent::pending::{Decide, NoteConsent, OpenConsent, Poll, ReadConsent};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::export::Export;
use vxp_relationship::customer::party::{EraseFromParty, NextParty, PartiesAfter};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::{Count, IsSpent, Refund, Spend};
use vxp_relationship::identity::{HoldsCustomer, ReadIdentity, RecordIdentity};
use vxp_relationship::json::Tree;
use vxp_relationship::oauth::client_cache::{IsNewClient, KeepClient, LookUpClient, StoreClient};
use vxp_relationship::oauth::delegation::{IsConnected, Redeem, Refresh};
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
use vxp_relationship::relationship::stop::StopAgent;
use vxp_relationship::store::{Tx, UseCase};

use super::remote::unreadable;
use super::{FetchClient, Json, Object, Pending, SendRequest};

pub trait Call: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + 'static;
}

/// A call that is more than one transaction.
pub trait Steps {
    type Output;

    async fn run_in(self, object: &Object) -> Result<Self::Output>;
}

enum Handler {
    Transaction(fn(&mut Tx, Tree) -> Result<Json>),
    Steps(for<'a> fn(&'a Object, Tree) -> Result<Pending<'a, Json>>),
}

fn decode<C: Call>(call: Tree) -> Result<C> {
    call.read().map_err(|_| unreadable(C::NAME))
}

fn transaction<C: Call + UseCase<Output: Serialize>>(tx: &mut Tx, call: Tree) -> Result<Json> {
    Json::of(&decode::<C>(call)?.run(tx)?)
}

fn steps<'a, C>(object: &'a Object, call: Tree) -> Result<Pending<'a, Json>>
where
    C: Call + Steps<Output: Serialize> + 'static,
{
    Ok(decode::<C>(call)?.run_in(object).map(|output| Json::of(&output?)).boxed_local())
}

macro_rules! calls {
    (one_transaction: $($use_case:ident),+; several_steps: $($call:ident),+;) => {
        $(impl Call for $use_case {
            const NAME: &'static str = stringify!($use_case);
            type Output = <Self as UseCase>::Output;
        })+

        $(impl Call for $call {
            const NAME: &'static str = stringify!($call);
            type Output = <Self as Steps>::Output;
        })+

        const HANDLERS: &[(&str, Handler)] = &[
            $(($call::NAME, Handler::Steps(steps::<$call>)),)+
            $(($use_case::NAME, Handler::Transaction(transaction::<$use_case>)),)+
        ];
    };
}

calls! {
    one_transaction:
        // Guard
        Count, Refund, Spend, LookUpClient, StoreClient, KeepClient, IsNewClient,
        IsSpent, AskForCode, ShareTry, UseCode,
        ReadIdentity, RecordIdentity,
        // Guard or Customer
        Admit, Surrender,
        // Support, in a Customer or a Party
        ListEvents, ReadEvent, ReplayEvents, Export, NextParty, Erase, EraseFromParty, ConfirmErasure,
        // Consent
        OpenConsent, ReadConsent, Decide, NoteConsent, Poll,
        // Party
        HoldRequest, FollowHeld,
        // Customer
        ReadConnections, IsConnected, StopAgent, PartiesAfter,
        RecordDecision, ListDecisions, Redeem, Refresh, ReadRelationship, ListRelationships,
        RevokeRelationship, RevokeAllRelationships, RevokeDelegation, ReadEntry, ListEntries, CancelEntry,
        UseSignIn, ReadOffer, DecideOffer, NoteRead,
        CheckRequest, Propose, FollowRequest, ReadOperation, ListUnsettled;
    several_steps:
        FetchClient,
        Post, ReadEvents, Append, Respond,
        SendRequest, Reply, Accept, Counter, Review, Settle, ReadProof;
}

impl Object {
    pub async fn serve(mut self, name: &str, message: &str) -> Result<Json> {
        let mut message = Tree::parse(message.as_bytes()).map_err(|_| unreadable(name))?;
        self.edge.request_id = message.take("request_id").read().unwrap_or_default();
        if !message.take("to_customer").read::<bool>().unwrap_or_default() {
            return self.dispatch(name, message).await;
        }
        // After a deploy, a busy object keeps its old secrets for longer than the Worker does.
        self.edge.require_sealing_key().await?;
        let output = self.dispatch(name, message).await;
        if !self.edge.knows_identity() && self.run(HoldsCustomer)? {
            self.edge.record_first_identity().await;
        }
        output
    }

    async fn dispatch(&self, name: &str, mut message: Tree<'_>) -> Result<Json> {
        let admit: Option<Admit> = message.take("admit").read().map_err(|_| unreadable(name))?;
        admit.map_or(Ok(()), |admit| self.run(admit))?;
        let call = message.take("call");
        match HANDLERS.iter().find(|(known, _)| *known == name) {
            Some((_, Handler::Transaction(run))) => self.run_with(|tx| run(tx, call)),
            Some((_, Handler::Steps(start))) => start(self, call)?.await,
            None => Err(Error::internal(format!("unknown call {name}"))),
        }
    }
}
