//! Statistics of the requests that were made in a span of time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::clock::Instant;
use vxp_relationship::error::Result;

use crate::deployment::Edge;
use crate::objects::{Object, Steps};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    /// The date in UTC.
    #[default]
    Day,
    Action,
    ClientId,
}

#[derive(Serialize, Deserialize)]
pub struct CountRequests {
    pub by: Grouping,
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

/// The requests of one group that stand alike.
#[derive(Serialize, Deserialize)]
pub struct Alike {
    key: String,
    state: String,
    question_state: Option<String>,
    decision: Option<String>,
    count: u64,
    timed: u64,
    total_millis: f64,
    max_millis: Option<u64>,
}

impl Steps for CountRequests {
    type Output = Vec<Alike>;

    async fn run_in(self, object: &Object) -> Result<Vec<Alike>> {
        let key = match self.by {
            Grouping::Day => "date(at / 1000, 'unixepoch')",
            Grouping::Action => "action",
            Grouping::ClientId => "client_id",
        };
        let statement = format!(
            "SELECT {key} AS key, state, question_state, decision, count(*) AS count,
                count(millis_to_answer) AS timed, total(millis_to_answer) AS total_millis,
                max(millis_to_answer) AS max_millis
             FROM items INDEXED BY by_time WHERE kind = 'outbox' AND at >= ? AND at < coalesce(?, 9e15)
             GROUP BY 1, 2, 3, 4"
        );
        object
            .query_index(&statement, &[json!(self.since.unwrap_or(Instant(0))), json!(self.until)])
    }
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stat {
    /// The day, the action or the agent.
    pub key: String,
    pub sent: u64,
    pub delivered: u64,
    pub failed: u64,
    answered: u64,
    /// Questions that arrived, and were not answered in time.
    expired: u64,
    /// How often each option was chosen.
    decisions: BTreeMap<String, u64>,
    /// From a question's sending to its answer. It is null if none was answered.
    seconds_to_answer: Option<SecondsToAnswer>,
    #[serde(skip)]
    timed: u64,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
struct SecondsToAnswer {
    mean: f64,
    max: f64,
}

impl Stat {
    fn add(&mut self, it: Alike) {
        let count_if = |holds: bool| if holds { it.count } else { 0 };
        self.sent += it.count;
        self.delivered += count_if(it.state == "entregado");
        self.failed += count_if(it.state == "fallido");
        self.answered += count_if(it.question_state.as_deref() == Some("answered"));
        self.expired += count_if(it.question_state.as_deref() == Some("expired"));
        if let Some(decision) = it.decision {
            *self.decisions.entry(decision).or_default() += it.count;
        }
        if let Some(max_millis) = it.max_millis {
            let seconds = self.seconds_to_answer.get_or_insert_default();
            let total = seconds.mean * self.timed as f64 + it.total_millis / 1000.0;
            self.timed += it.timed;
            seconds.mean = total / self.timed as f64;
            seconds.max = seconds.max.max(max_millis as f64 / 1000.0);
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stats {
    /// In the order of their keys.
    pub stats: Vec<Stat>,
}

impl Edge {
    pub async fn stats(&self, call: &CountRequests) -> Result<Stats> {
        let mut by_key = BTreeMap::new();
        for alike in self.ask_index(call).await?.into_iter().flatten() {
            let stat = by_key.entry(alike.key.clone());
            stat.or_insert_with_key(|key| Stat { key: key.clone(), ..Stat::default() }).add(alike);
        }
        Ok(Stats { stats: by_key.into_values().collect() })
    }
}
