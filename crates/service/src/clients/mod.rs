//! Finding out who an agent is: its documents, its keys, and the assertions made with them.

mod documents;

use futures_util::future::{try_join, try_join_all};
use vxp_relationship::clock::Instant;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::guard::{Count, Spend};
use vxp_relationship::jose::{JwsError, Verified};
use vxp_relationship::oauth::assertion::{self, Asserted, Assertion, Role};
use vxp_relationship::oauth::client::{self, Client};
use vxp_relationship::oauth::client_cache::{IsNewClient, LookUpClient, Lookup, StoreClient};
use vxp_relationship::oauth::form::Form;

pub use self::documents::fetch_client;
use crate::deployment::Edge;
use crate::objects::FetchClient;

fn remembered(edge: &Edge, client_id: &str) -> Option<Client> {
    edge.isolate.approved_clients.borrow().get(client_id, edge.now()).cloned()
}

/// Counts an agent that no customer has approved. Run it before any call that makes an object. Anyone
/// can invent agents, and addresses too, so only a limit on all new agents together bounds what
/// strangers can store.
pub async fn count_if_new(edge: &Edge, client_id: &str, visitor: &str) -> Result<()> {
    if remembered(edge, client_id).is_some()
        || !edge.client_guard(client_id).ask(&IsNewClient(client_id.into())).await?
    {
        return Ok(());
    }
    let (company, limits) = (&edge.company, &edge.company.config.rate_limits);
    let what = "requests by agents that no customer has approved";
    let own = Count::new(company, what, &[visitor], limits.new_agent_requests_per_visitor);
    edge.count(&own).await?;
    edge.count(&Count::new(company, what, &[], limits.new_agent_requests)).await
}

/// The agent that a request names, with its documents as remembered, stored or just fetched.
pub struct Agent<'a> {
    edge: &'a Edge,
    pub client: Client,
    /// Whether a customer has given this agent a delegation that has not run out.
    pub is_approved: bool,
    just_fetched: bool,
    /// The `jti`s that this request has yet to spend, each with the refusal of its replay.
    unspent: Vec<(Spend, Error)>,
}

impl<'a> Agent<'a> {
    fn new(edge: &'a Edge, client: Client, is_approved: bool, just_fetched: bool) -> Self {
        Self { edge, client, is_approved, just_fetched, unspent: Vec::new() }
    }

    async fn stored(edge: &'a Edge, client_id: &str, key_missed: bool) -> Result<Option<Self>> {
        let guard = edge.client_guard(client_id);
        let look_up = guard.ask(&LookUpClient { client_id: client_id.into(), key_missed });
        let (lookup, is_new) = try_join(look_up, guard.ask(&IsNewClient(client_id.into()))).await?;
        let (client, just_fetched) = match lookup {
            Lookup::Unknown => return Ok(None),
            Lookup::Use(copy) => (copy, false),
            Lookup::Refetch(copy) => match fetch_client(edge, client_id).await {
                Ok(client) => {
                    guard.ask(&StoreClient(client.clone())).await?;
                    (client, true)
                }
                Err(_) => (copy, false),
            },
        };
        if !is_new {
            edge.isolate.approved_clients.borrow_mut().remember(&client, edge.now());
        }
        Ok(Some(Self::new(edge, client, !is_new, just_fetched)))
    }

    /// Loads the agent that `client_id` names, without authenticating it.
    pub async fn named(edge: &'a Edge, client_id: &str, visitor: &str) -> Result<Self> {
        client::guard(&edge.company.config, "client_id", client_id)?;
        if let Some(client) = remembered(edge, client_id) {
            return Ok(Self::new(edge, client, true, false));
        }
        if let Some(agent) = Self::stored(edge, client_id, false).await? {
            return Ok(agent);
        }
        let fetch = FetchClient { client_id: client_id.into(), visitor: visitor.into() };
        let client = edge.client_guard(client_id).ask(&fetch).await?;
        Ok(Self::new(edge, client, false, true))
    }

    /// Authenticates the client by `private_key_jwt`. The caller must [spend](Self::spend_jtis) its
    /// `jti` before any effect.
    pub async fn authenticate(edge: &'a Edge, form: &Form, visitor: &str) -> Result<Self> {
        let (assertion, client_id) = Assertion::of_client(form)?;
        let mut agent = Self::named(edge, &client_id, visitor).await?;
        let Asserted { jti, .. } = agent.check(&assertion).await?;
        agent.will_spend(jti, Role::Client.replayed());
        Ok(agent)
    }

    /// The form's user assertion. The caller decides when its `jti` is spent.
    pub async fn user(&mut self, form: &Form) -> Result<Asserted> {
        self.check(&Assertion::of_user(form)?).await
    }

    pub fn will_spend(&mut self, jti: Spend, replayed: Error) {
        self.unspent.push((jti, replayed));
    }

    /// Spends the request's `jti`s concurrently, since each is recorded in a different object.
    pub async fn spend_jtis(&mut self) -> Result<()> {
        let unspent = std::mem::take(&mut self.unspent);
        let were_new = try_join_all(unspent.iter().map(|(jti, _)| self.edge.spend(jti))).await?;
        match unspent.into_iter().zip(were_new).find(|(_, was_new)| !was_new) {
            Some(((_, replayed), _)) => Err(replayed),
            None => Ok(()),
        }
    }

    /// The documents that a new request for consent is made under.
    pub async fn current(&self, visitor: &str) -> Result<Client> {
        if self.just_fetched {
            return Ok(self.client.clone());
        }
        let fetch = FetchClient { client_id: self.client.id.clone(), visitor: visitor.into() };
        self.edge.client_guard(&self.client.id).ask(&fetch).await
    }

    /// Records that a customer has given this agent a delegation that lasts until `until`.
    pub async fn note_approved(&self, until: Instant) -> Result<()> {
        let approved = &self.edge.isolate.approved_clients;
        let keep = approved.borrow().call_to_keep(&self.client.id, until);
        if let Some(keep) = keep {
            self.edge.client_guard(&self.client.id).ask(&keep).await?;
            approved.borrow_mut().note_kept(&keep);
        }
        Ok(())
    }

    /// Tries the stored keys, then those that the agent may have rotated to.
    pub async fn verify(
        &mut self,
        check: impl AsyncFn(&Client) -> Result<Verified, JwsError>,
    ) -> Result<Result<Verified, JwsError>> {
        let verified = check(&self.client).await;
        if verified.is_ok() || self.just_fetched {
            return Ok(verified);
        }
        match Self::stored(self.edge, &self.client.id, true).await? {
            Some(newer) if newer.client.keys != self.client.keys => {
                self.client = newer.client;
                self.just_fetched = newer.just_fetched;
                Ok(check(&self.client).await)
            }
            _ => Ok(verified),
        }
    }

    async fn check(&mut self, assertion: &Assertion<'_>) -> Result<Asserted> {
        let (edge, role) = (self.edge, assertion.role);
        let verified = self.verify(async |client| assertion.verify(edge, client).await).await?;
        let verified = verified.map_err(|error| role.refusal(self.client.explain(&error)))?;
        assertion::check(&edge.company, role, &self.client.id, &verified, edge.now())
    }
}
