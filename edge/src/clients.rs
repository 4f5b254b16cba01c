//! Finding out who an agent is: its documents, its keys, and the assertions made with them.

use serde_json::{Value, json};
use vxp_relationship::config::Config;
use vxp_relationship::error::Result;
use vxp_relationship::guard::Count;
use vxp_relationship::jose::{JwsError, Verified};
use vxp_relationship::oauth::assertion::{self, Assertion, Role};
use vxp_relationship::oauth::client::{self, Client, DocumentError, Metadata};
use vxp_relationship::oauth::client_cache::{IsNewClient, LookUpClient, Lookup, StoreClient};
use vxp_relationship::oauth::form::Form;
use vxp_webcrypto::WebCrypto;

use crate::deployment::Edge;
use crate::outbound::{Destination, Outbound};
use crate::platform::now;

async fn fetch_document(config: &Config, member: &str, url: &str) -> Result<Value, DocumentError> {
    let failed = |reason| DocumentError::new(reason, format!("fetching {member} failed"));
    let to = Destination::Agent(&client::guard(config, member, url)?);
    let request = Outbound {
        to,
        headers: &[],
        body: None,
        timeout_seconds: client::FETCH_TIMEOUT_SECONDS,
        max_answer_bytes: client::MAX_DOCUMENT_BYTES,
    };
    let answer = request.send().await.map_err(failed)?;
    let (status, media_type) = (answer.status(), answer.media_type());
    client::read_document(status, &media_type, answer.body().map_err(failed))
}

async fn fetch_client(config: &Config, client_id: &str) -> Result<Client, DocumentError> {
    let metadata =
        Metadata::read(client_id, fetch_document(config, "client_id", client_id).await?)?;
    let keys = match metadata.jwks_uri() {
        Some(url) => Some(fetch_document(config, "jwks_uri", url).await?),
        None => None,
    };
    metadata.into_client(keys.as_ref())
}

/// Comes before any call that makes an object. Anyone can invent agents, and addresses too, so only a
/// limit on all new agents together bounds what strangers can store.
pub async fn count_if_new(edge: &Edge, client_id: &str, visitor: &str) -> Result<()> {
    if !edge.client_guard(client_id).ask(&IsNewClient(client_id.into())).await? {
        return Ok(());
    }
    let (company, limits) = (&edge.company, &edge.company.config.rate_limits);
    let what = "requests by agents that no customer has approved";
    let own = Count::new(company, what, &[visitor], limits.new_agent_requests_per_visitor);
    edge.count(&own).await?;
    edge.count(&Count::new(company, what, &[], limits.new_agent_requests)).await
}

/// An agent's documents, as stored or as fetched for this request.
pub struct Agent<'a> {
    edge: &'a Edge,
    pub client: Client,
    just_fetched: bool,
}

impl<'a> Agent<'a> {
    /// A failure is not remembered.
    async fn fetch(edge: &'a Edge, client_id: &str) -> Result<Self> {
        let client = fetch_client(&edge.company.config, client_id).await.inspect_err(|error| {
            edge.log()
                .warn("client_unusable", json!({"client_id": client_id, "reason": error.reason}));
        })?;
        edge.client_guard(client_id).ask(&StoreClient(client.clone())).await?;
        Ok(Self { edge, client, just_fetched: true })
    }

    async fn stored(edge: &'a Edge, client_id: &str, key_missed: bool) -> Result<Option<Self>> {
        let stored = |client| Self { edge, client, just_fetched: false };
        let look_up = LookUpClient { client_id: client_id.into(), key_missed };
        Ok(match edge.client_guard(client_id).ask(&look_up).await? {
            Lookup::Unknown => None,
            Lookup::Use(client) => Some(stored(client)),
            Lookup::Refetch(client) => {
                Some(Self::fetch(edge, client_id).await.unwrap_or_else(|_| stored(client)))
            }
        })
    }

    /// Nothing is authenticated yet, so a visitor can cause only so many first fetches.
    pub async fn named(edge: &'a Edge, client_id: &str, visitor: &str) -> Result<Self> {
        client::guard(&edge.company.config, "client_id", client_id)?;
        if let Some(agent) = Self::stored(edge, client_id, false).await? {
            return Ok(agent);
        }
        let limit = edge.company.config.rate_limits.document_fetches_per_visitor;
        edge.count(&Count::new(&edge.company, "unknown agents", &[visitor], limit)).await?;
        Self::fetch(edge, client_id).await
    }

    /// `private_key_jwt`.
    pub async fn authenticate(edge: &'a Edge, form: &Form, visitor: &str) -> Result<Self> {
        let (assertion, client_id) = Assertion::of_client(form)?;
        let mut agent = Self::named(edge, &client_id, visitor).await?;
        agent.accept(&assertion).await.map(|_| agent)
    }

    /// The `sub` of the form's user assertion.
    pub async fn user(&mut self, form: &Form) -> Result<String> {
        self.accept(&Assertion::of_user(form)?).await
    }

    /// The documents as the agent serves them now.
    pub async fn current(self) -> Result<Client> {
        Ok(if self.just_fetched { self } else { Self::fetch(self.edge, &self.client.id).await? }
            .client)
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
            Some(agent) if agent.client.keys != self.client.keys => *self = agent,
            _ => return Ok(verified),
        }
        Ok(check(&self.client).await)
    }

    async fn accept(&mut self, assertion: &Assertion<'_>) -> Result<String> {
        let role: Role = assertion.role;
        let verified =
            self.verify(async |client| assertion.verify(&WebCrypto, client).await).await?;
        let verified = verified.map_err(|error| role.refusal(error.cause()))?;
        let asserted =
            assertion::check(&self.edge.company, role, &self.client.id, &verified, now())?;
        if self.edge.spend(&asserted.jti).await? {
            Ok(asserted.subject)
        } else {
            Err(role.refusal("its jti has been used"))
        }
    }
}
