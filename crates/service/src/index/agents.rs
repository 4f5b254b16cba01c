//! The agents that have a status or have had a relationship, with their figures.

use std::collections::BTreeMap;

use futures_util::future::try_join;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::admin::agents::{ListStandings, Standing};
use vxp_relationship::clock::Instant;
use vxp_relationship::context::{AgentStatus, Controls};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::shape::Time;
use vxp_relationship::store::Window;

use crate::deployment::Edge;
use crate::objects::{Object, Steps};

/// Counts for one agent, or for all.
#[derive(Serialize, Deserialize)]
pub struct CountAgents(Option<String>);

#[derive(Serialize, Deserialize)]
pub struct Figures {
    client_id: String,
    name: Option<String>,
    first_at: Instant,
    relationships: u64,
    deliveries: u64,
    failures: u64,
}

impl Steps for CountAgents {
    type Output = Vec<Figures>;

    async fn run_in(self, object: &Object) -> Result<Vec<Figures>> {
        let which = if self.0.is_some() { "= ?" } else { "IS NOT NULL" };
        let statement = format!(
            "SELECT client_id, max(client_name) AS name, min(at) AS first_at,
                count(CASE WHEN state = 'active' AND expires_at > ? THEN 1 END) AS relationships,
                count(CASE WHEN state = 'entregado' THEN 1 END) AS deliveries,
                count(CASE WHEN state = 'fallido' THEN 1 END) AS failures
             FROM items INDEXED BY by_client_id
             WHERE kind IN ('relationship', 'outbox') AND client_id {which} GROUP BY client_id"
        );
        let values: Vec<_> =
            [json!(object.edge.now())].into_iter().chain(self.0.map(Into::into)).collect();
        object.query_index(&statement, &values)
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Agent {
    client_id: String,
    /// The name that the agent claims. Only the host of `client_id` is vouched for.
    name: Option<String>,
    status: AgentStatus,
    reason: Option<String>,
    /// Its oldest record that is still kept, or the change of its status.
    first_seen_at: Time,
    /// How many relationships are in force.
    relationships: u64,
    deliveries: u64,
    failures: u64,
    #[serde(skip)]
    first_at: Instant,
}

impl Agent {
    fn new(client_id: &str, status: AgentStatus, first_at: Instant) -> Self {
        Self {
            client_id: client_id.into(),
            name: None,
            status,
            reason: None,
            first_seen_at: first_at.into(),
            relationships: 0,
            deliveries: 0,
            failures: 0,
            first_at,
        }
    }

    fn add(&mut self, figures: Figures) {
        self.name = self.name.take().max(figures.name);
        self.first_at = self.first_at.min(figures.first_at);
        self.first_seen_at = self.first_at.into();
        self.relationships += figures.relationships;
        self.deliveries += figures.deliveries;
        self.failures += figures.failures;
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AgentPage {
    agents: Vec<Agent>,
    /// Null on the last page.
    next: Option<String>,
}

impl Edge {
    fn join(
        &self,
        standings: Vec<Standing>,
        figures: Vec<Vec<Figures>>,
    ) -> BTreeMap<String, Agent> {
        let mut agents = BTreeMap::new();
        for Standing { client_id, status, reason, since } in standings {
            agents.insert(
                client_id.clone(),
                Agent { reason, ..Agent::new(&client_id, status, since) },
            );
        }
        for it in figures.into_iter().flatten() {
            let usual = Controls::default().status(&self.company.config, &it.client_id);
            let agent = agents.entry(it.client_id.clone());
            agent.or_insert_with_key(|id| Agent::new(id, usual, it.first_at)).add(it);
        }
        agents
    }

    /// An agent can be blocked while the index is down. Its figures are then 0.
    pub async fn agent(&self, standing: Standing) -> Agent {
        let figures = self.ask_index(&CountAgents(Some(standing.client_id.clone()))).await;
        let mut agent = Agent {
            reason: standing.reason,
            ..Agent::new(&standing.client_id, standing.status, standing.since)
        };
        figures.into_iter().flatten().flatten().for_each(|it| agent.add(it));
        agent
    }

    pub async fn agents(&self, status: Option<AgentStatus>, window: &Window) -> Result<AgentPage> {
        let (standings, figures) = try_join(
            self.controls_object().ask(&ListStandings),
            self.ask_index(&CountAgents(None)),
        )
        .await?;
        let mut agents: Vec<_> = self.join(standings, figures).into_values().collect();
        agents.retain(|it| {
            status.is_none_or(|wanted| it.status == wanted) && window.contains(it.first_at)
        });
        agents.sort_by_key(|it| std::cmp::Reverse(it.first_at));
        let start: usize = window.cursor.as_deref().map_or(Ok(0), str::parse).map_err(|_| {
            Code::InvalidRequest.because("cursor: must be the next of an earlier page")
        })?;
        let end = start.saturating_add(window.limit);
        let next = (end < agents.len()).then(|| end.to_string());
        Ok(AgentPage { agents: agents.into_iter().take(end).skip(start).collect(), next })
    }
}
