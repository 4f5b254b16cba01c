//! Everything that an object can be asked. During a deploy the Worker and an object may run different
//! releases, so a call keeps its name and its members.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::admin::ReadControls;
use vxp_relationship::admin::agents::{ListStandings, SetAgentStatus};
use vxp_relationship::admin::keys::{CreateKey, ListKeys, NoteKeyUse, RevokeKey};
use vxp_relationship::admin::pause::{ReadPause, SetPause};
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::batch::item::SendItem;
use vxp_relationship::batch::record::{ListBatchItems, ListBatches, ReadBatch};
use vxp_relationship::batch::upkeep::{CancelBatch, EraseFromBatches};
use vxp_relationship::consent::decision::ListDecisions;
use vxp_relationship::consent::one_time_code::{AskForCode, ShareTry, UseCode};
use vxp_relationship::consent::pending::{
    Decide, NoteConsent, OpenConsent, Poll, ReadAnswered, ReadConsent,
};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::export::Export;
use vxp_relationship::customer::party::{EraseFromParty, NextParty, PartiesAfter};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::{Count, IsSpent, Refund, Spend};
use vxp_relationship::identity::{HoldsRecords, ReadIdentity, RecordIdentity};
use vxp_relationship::index::feed::{Reindex, Update};
use vxp_relationship::index::filter::Search;
use vxp_relationship::index::own::SearchOwn;
use vxp_relationship::json::parse_own;
use vxp_relationship::lifecycle::approve::RecordDecision;
use vxp_relationship::lifecycle::redeem::Redeem;
use vxp_relationship::lifecycle::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship,
};
use vxp_relationship::lifecycle::stop::StopAgent;
use vxp_relationship::lifecycle::surrender::Surrender;
use vxp_relationship::negotiation::held::{FollowHeld, HoldRequest};
use vxp_relationship::negotiation::proposal::{Accept, Counter};
use vxp_relationship::negotiation::request::{CheckRequest, FollowRequest, Propose};
use vxp_relationship::oauth::client_cache::{IsNewClient, KeepClient, LookUpClient, StoreClient};
use vxp_relationship::oauth::token::Admit;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::staff::{ListUnsettled, ReadOperation, Review, Settle};
use vxp_relationship::outbox::append::Append;
use vxp_relationship::outbox::entry::{CancelEntry, ListEntries, NoteRead, ReadEntry};
use vxp_relationship::outbox::reply::{ReadQuestion, Reply};
use vxp_relationship::outbox::retry::RetryEntry;
use vxp_relationship::overview::read::ReadConnections;
use vxp_relationship::poppy::offer::{DecideOffer, ReadOffer};
use vxp_relationship::poppy::post::Post;
use vxp_relationship::poppy::read::ReadEvents;
use vxp_relationship::poppy::respond::Respond;
use vxp_relationship::poppy::sign_in::UseSignIn;
use vxp_relationship::relationship::delegation::{IsConnected, Refresh};
use vxp_relationship::relationship::hint::WantHints;
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::restore::{PrepareErasure, Redo, RedoKeyRevocation};
use vxp_relationship::store::UseCase;

use super::message::unreadable;
use super::{FetchClient, FlushIndex, Object, Pending, SendRequest, StartBatch};
use crate::index::{CountAgents, CountBacklog, CountRequests, ForgetCustomer};

pub trait Call: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + 'static;
}

/// A call can be sent only to a class of object that serves it.
pub trait ServedBy<Class>: Call {}

/// The classes of object, as types. The last three live in the namespaces of the others, under names of
/// their own, so a project needs no binding for them.
pub mod class {
    pub struct Consent;
    pub struct Customer;
    pub struct Guard;
    pub struct Party;
    pub struct Batches;
    pub struct Controls;
    pub struct Index;
}

/// A call that is more than one use case.
pub trait Steps {
    type Output;

    async fn run_in(self, object: &Object) -> Result<Self::Output>;
}

type Handler = for<'a> fn(&'a Object, &'a RawValue) -> Pending<'a, Box<RawValue>>;

fn decode<C: Call>(call: &RawValue) -> Result<C> {
    parse_own(call.get().as_bytes()).map_err(|_| unreadable(C::NAME))
}

fn one_transaction<'a, C>(object: &'a Object, call: &'a RawValue) -> Pending<'a, Box<RawValue>>
where
    C: Call + UseCase<Output: Serialize>,
{
    Box::pin(async move { to_raw_value(&object.run(decode::<C>(call)?)?).map_err(Error::internal) })
}

fn several_steps<'a, C>(object: &'a Object, call: &'a RawValue) -> Pending<'a, Box<RawValue>>
where
    C: Call + Steps<Output: Serialize> + 'static,
{
    Box::pin(async move {
        let output = decode::<C>(call)?.run_in(object).await?;
        to_raw_value(&output).map_err(Error::internal)
    })
}

macro_rules! calls {
    ($($class:ident {
        one_transaction: $($use_case:ident),*;
        several_steps: $($steps:ident),*;
    })+) => {
        $(
            $(calls!(@call $class, $use_case, UseCase);)*
            $(calls!(@call $class, $steps, Steps);)*
        )+

        const HANDLERS: &[(&str, Handler)] = &[$(
            $(($use_case::NAME, one_transaction::<$use_case>),)*
            $(($steps::NAME, several_steps::<$steps>),)*
        )+];
    };
    (@call $class:ident, $call:ident, $kind:ident) => {
        impl Call for $call {
            const NAME: &'static str = stringify!($call);
            type Output = <Self as $kind>::Output;
        }

        impl ServedBy<class::$class> for $call {}
    };
}

calls! {
    Consent {
        one_transaction: OpenConsent, ReadConsent, ReadAnswered, Decide, NoteConsent, Poll;
        several_steps:;
    }
    Customer {
        one_transaction:
            Admit, Surrender, RecordDecision, ListDecisions, IsConnected, Redeem, Refresh, WantHints,
            ReadRelationship, ListRelationships, ReadConnections,
            RevokeRelationship, RevokeAllRelationships, RevokeDelegation, StopAgent,
            ReadEntry, ListEntries, CancelEntry, NoteRead, ReadQuestion,
            UseSignIn, ReadOffer, DecideOffer,
            CheckRequest, Propose, FollowRequest, ReadOperation, ListUnsettled,
            ListEvents, ReadEvent, ReplayEvents, Redo, PrepareErasure,
            Export, NextParty, PartiesAfter, Erase, ConfirmErasure, SearchOwn, Reindex;
        several_steps:
            SendRequest, SendItem, RetryEntry, Reply, Respond,
            Accept, Counter, Review, Settle, ReadProof, FlushIndex;
    }
    Guard {
        one_transaction:
            Count, Refund, Spend, IsSpent,
            LookUpClient, StoreClient, KeepClient, IsNewClient,
            AskForCode, ShareTry, UseCode,
            ReadIdentity, RecordIdentity, HoldsRecords;
        several_steps: FetchClient;
    }
    Party {
        one_transaction: HoldRequest, FollowHeld, EraseFromParty;
        several_steps: Post, ReadEvents, Append;
    }
    Batches {
        one_transaction: ReadBatch, ListBatches, ListBatchItems, CancelBatch, EraseFromBatches;
        several_steps: StartBatch;
    }
    Controls {
        one_transaction:
            ReadControls, ReadPause, SetPause, ListStandings, SetAgentStatus,
            CreateKey, ListKeys, RevokeKey, NoteKeyUse, RedoKeyRevocation;
        several_steps:;
    }
    Index {
        one_transaction:;
        several_steps: Update, ForgetCustomer, Search, CountRequests, CountAgents, CountBacklog;
    }
}

// A token without an account is admitted and given up in a Guard.
impl ServedBy<class::Guard> for Admit {}
impl ServedBy<class::Guard> for Surrender {}
// An export goes on in each of the customer's parties.
impl ServedBy<class::Party> for Export {}

pub(super) fn handler(call_name: &str) -> Result<Handler> {
    let found = HANDLERS.iter().find(|(known, _)| *known == call_name);
    let (_, handler) = found.ok_or_else(|| Error::internal(format!("unknown call {call_name}")))?;
    Ok(*handler)
}
