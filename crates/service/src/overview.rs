//! A person's agents, for the company's API and the hosted page alike.

use vxp_relationship::config::language::negotiate;
use vxp_relationship::consent::words::Words;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::lifecycle::revoke::{
    RevokeDelegation, RevokeRelationship, delegation_not_found,
};
use vxp_relationship::lifecycle::stop::{StopAgent, StoppedAgent};
use vxp_relationship::overview::compose::{compose, compose_by_agent};
use vxp_relationship::overview::read::ReadConnections;
use vxp_relationship::overview::view::Overview;
use vxp_relationship::relationship::gate;
use vxp_relationship::relationship::revocation::Revoker;
use vxp_relationship::relationship::shapes::{RelationshipView, RevokedDelegation};
use vxp_relationship::seal::{Address, IdKind};

use crate::deployment::Edge;
use crate::objects::Json;

/// Whether a card of an overview stands for one approval or a whole agent. Its buttons revoke that
/// much.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    OneApproval,
    WholeAgent,
}

/// A customer who has signed in, to the hosted page or to the company's own site.
pub struct Person<'a> {
    pub edge: &'a Edge,
    pub address: Address,
}

impl Person<'_> {
    /// `wanted` is a language tag or an `Accept-Language` header.
    pub async fn overview(&self, wanted: Option<&str>, extent: Extent) -> Result<Overview> {
        let config = &self.edge.company.config;
        let connections = self.edge.customer(&self.address).ask(&ReadConnections).await?;
        let intl = self.edge.intl();
        let words = Words { config, intl: intl.as_ref(), locale: &negotiate(config, wanted) };
        Ok(match extent {
            Extent::OneApproval => compose(words, &connections),
            Extent::WholeAgent => compose_by_agent(words, &connections),
        })
    }

    /// Ends every relationship of the agent that has this one.
    pub async fn stop_contact(&self, relationship_id: &str) -> Result<StoppedAgent> {
        let relationship_key =
            self.own_key(IdKind::Relationship, relationship_id, gate::not_found)?;
        self.edge.customer(&self.address).ask(&StopAgent::Contact { relationship_key }).await
    }

    /// Ends every delegation of the agent that has this one.
    pub async fn disconnect(&self, delegation_id: &str) -> Result<StoppedAgent> {
        let delegation_key =
            self.own_key(IdKind::Delegation, delegation_id, delegation_not_found)?;
        self.edge.customer(&self.address).ask(&StopAgent::Disconnect { delegation_key }).await
    }

    pub async fn revoke_relationship(&self, id: &str) -> Result<Json<RelationshipView>> {
        let key = self.own_key(IdKind::Relationship, id, gate::not_found)?;
        let call = RevokeRelationship { key, by: Revoker::Person, party: None };
        self.edge.customer(&self.address).ask_shaped(&call).await
    }

    pub async fn revoke_delegation(&self, id: &str) -> Result<Json<RevokedDelegation>> {
        let key = self.own_key(IdKind::Delegation, id, delegation_not_found)?;
        self.edge
            .customer(&self.address)
            .ask_shaped(&RevokeDelegation { key, by: Revoker::Person })
            .await
    }

    /// Gives the key that `id` names. Another customer's record is reported as missing (O3).
    fn own_key(&self, kind: IdKind, id: &str, missing: fn() -> Error) -> Result<String> {
        let place = self.edge.company.secrets.sealer.locate(kind, id);
        place.filter(|place| place.address == self.address).map(|it| it.key).ok_or_else(missing)
    }
}
