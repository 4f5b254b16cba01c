//! A relationship as it is stored, and as the agent and the company read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::actor::Actor;
use super::expiry::Expiry;
use super::gate;
use super::revocation::Revocation;
use super::shapes::{
    AgentRelationship, CompanyRelationship, InboxKind, RelationshipPage, RelationshipView, Revoked,
};
use crate::agreement::allowance::DailyAllowance;
use crate::agreement::claims::{Agreement, Claims, DailyLimit};
use crate::clock::Instant;
use crate::config::Config;
use crate::consent::meaning::Meanings;
use crate::error::Result;
use crate::jose::Unsigned;
use crate::seal::Party;
use crate::store::{PageRequest, Record, Shaped, Tx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum State {
    Active,
    Revoked,
    Expired,
}

/// Where the company's messages go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inbox {
    Url(String),
    Conversation(Offered),
}

/// The state of a relationship that was offered in a conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offered {
    pub conversation_id: String,
    /// Whether the agreement is in a conversation's log.
    pub is_announced: bool,
    /// When the timer of its announcement fires.
    pub due: Option<Instant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relationship {
    pub key: String,
    pub id: String,
    pub delegation_id: String,
    pub customer_id: String,
    pub party: Party,
    pub client_name: Option<String>,
    pub inbox: Inbox,
    pub actions: Vec<String>,
    pub allowance: DailyAllowance,
    pub created_at: Instant,
    pub expires_at: Instant,
    pub(crate) agreement_jti: String,
    /// Revoking the delegation sets this too, in the same transaction.
    pub revoked: Option<Revocation>,
    /// How many requests the relationship has carried.
    pub sent: u32,
    #[serde(default)]
    pub(crate) meanings: Meanings,
    /// The ids of the relationships that this one ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) replaces: Vec<String>,
    /// The id of the relationship that ended this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) replaced_by: Option<String>,
    /// The language in which the person consented.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) locale: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) status_uri: Option<String>,
    /// The recent requests of each action that has a reserve.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) reserves: BTreeMap<String, DailyAllowance>,
    #[serde(default)]
    pub(crate) expiry: Expiry,
}

impl Record for Relationship {
    const KIND: &'static str = "relationship";
    const IS_INDEXED: bool = true;
}

impl Relationship {
    /// Loads a relationship that another record refers to. For a key from a caller, use [`Self::load_for`].
    pub(crate) fn load(tx: &Tx, key: &str) -> Result<Self> {
        tx.get::<Self>(key)?.ok_or_else(gate::not_found)
    }

    /// R11: an agent finds only the relationships of its own party.
    pub(crate) fn load_for(tx: &Tx, key: &str, actor: &Actor) -> Result<Self> {
        let relationship = Self::load(tx, key)?;
        let is_visible = match actor {
            Actor::Company | Actor::Person => true,
            Actor::Agent(party) => relationship.party == **party,
        };
        if is_visible { Ok(relationship) } else { Err(gate::not_found()) }
    }

    pub fn state(&self, now: Instant) -> State {
        match self.revoked {
            Some(_) => State::Revoked,
            None if now >= self.expires_at => State::Expired,
            None => State::Active,
        }
    }

    pub fn allows(&self, action: &str) -> bool {
        self.actions.iter().any(|allowed| allowed == action)
    }

    pub(crate) fn limits(&self) -> DailyLimit {
        DailyLimit { max_per_day: self.allowance.max_per_day }
    }

    /// The agreement to sign (R4).
    pub(crate) fn agreement(&self, config: &Config) -> Unsigned {
        Agreement {
            iss: config.issuer.clone(),
            aud: self.party.client_id.clone(),
            sub: self.party.sub.clone(),
            rel: self.id.clone(),
            actions: self.actions.clone(),
            limits: self.limits(),
            iat: self.created_at.seconds(),
            exp: self.expires_at.seconds(),
            jti: self.agreement_jti.clone(),
        }
        .unsigned()
    }

    pub fn agent_view(&self, now: Instant) -> Value {
        json!(self.for_agent(now))
    }

    fn for_agent(&self, now: Instant) -> AgentRelationship {
        AgentRelationship {
            relationship_id: self.id.clone(),
            state: self.state(now),
            actions: self.actions.clone(),
            limits: self.limits(),
            expires_at: self.expires_at.into(),
            revoked: self.revoked.as_ref().map(Revoked::from),
            replaced_by: self.replaced_by.clone(),
        }
    }

    pub fn remaining(&self, now: Instant) -> u32 {
        if self.state(now) == State::Active { self.allowance.remaining(now) } else { 0 }
    }

    pub(crate) fn for_company(&self, now: Instant) -> CompanyRelationship {
        CompanyRelationship {
            shared: self.for_agent(now),
            customer_id: self.customer_id.clone(),
            client_id: self.party.client_id.clone(),
            delegation_id: self.delegation_id.clone(),
            created_at: self.created_at.into(),
            remaining: self.remaining(now),
            locale: self.locale.clone(),
            replaces: self.replaces.clone(),
            inbox: match self.inbox {
                Inbox::Url(_) => None,
                Inbox::Conversation(_) => Some(InboxKind::Conversation),
            },
        }
    }

    pub(crate) fn view_for(&self, actor: &Actor, now: Instant) -> RelationshipView {
        match actor {
            Actor::Agent(_) => RelationshipView::Agent(self.for_agent(now)),
            Actor::Company | Actor::Person => RelationshipView::Company(self.for_company(now)),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadRelationship {
    pub key: String,
    /// The agent that asks, or `None` for the company.
    pub party: Option<Party>,
}

impl Shaped for ReadRelationship {
    type Shape = RelationshipView;

    fn shape(self, tx: &mut Tx) -> Result<RelationshipView> {
        let actor = Actor::from_call(self.party.as_ref());
        let relationship = Relationship::load_for(tx, &self.key, &actor)?;
        Ok(relationship.view_for(&actor, tx.now))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListRelationships(pub PageRequest);

impl Shaped for ListRelationships {
    type Shape = RelationshipPage;

    fn shape(self, tx: &mut Tx) -> Result<RelationshipPage> {
        let page = tx.page::<Relationship>("", &self.0)?;
        let relationships = page.records.iter().map(|it| it.for_company(tx.now)).collect();
        Ok(RelationshipPage { relationships, next: page.next })
    }
}
