//! The metrics, in Prometheus's text format.

use std::collections::BTreeMap;

use futures_util::future::try_join;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::clock::{DAY, MINUTE};
use vxp_relationship::error::Result;

use crate::deployment::Edge;
use crate::objects::{Object, Steps};

/// How the shards' values make one.
#[derive(Clone, Copy)]
enum Merge {
    Sum,
    Max,
}

struct Gauge {
    name: &'static str,
    help: &'static str,
    merge: Merge,
    /// It gives one value. `?1` is the time, `?2` a day before, and `?3` five minutes before.
    query: &'static str,
}

const GAUGES: &[Gauge] = &[
    Gauge {
        name: "deliveries_pending",
        help: "Requests that have neither arrived nor failed.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'outbox' AND state = 'pendiente'",
    },
    Gauge {
        name: "oldest_pending_delivery_seconds",
        help: "The age of the oldest of those.",
        merge: Merge::Max,
        query: "SELECT (?1 - min(at)) / 1000.0 FROM items WHERE kind = 'outbox' AND state = 'pendiente'",
    },
    Gauge {
        name: "deliveries_failed_last_day",
        help: "Requests of the last 24 hours whose delivery failed.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'outbox' AND state = 'fallido' AND at > ?2",
    },
    Gauge {
        name: "questions_open",
        help: "Questions that wait for an answer.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'outbox' AND question_state = 'open'",
    },
    Gauge {
        name: "operations_waiting",
        help: "Operations that wait for a review or a settlement.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'operation' AND state = 'waiting_human'",
    },
    Gauge {
        name: "events_pending",
        help: "Events that the backend has not taken, and that are still retried.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'event' AND state = 'retrying'",
    },
    Gauge {
        name: "oldest_pending_event_seconds",
        help: "The age of the oldest of those.",
        merge: Merge::Max,
        query: "SELECT (?1 - min(at)) / 1000.0 FROM items WHERE kind = 'event' AND state = 'retrying'",
    },
    Gauge {
        name: "events_abandoned",
        help: "Events whose retries ran out.",
        merge: Merge::Sum,
        query: "SELECT count(*) FROM items WHERE kind = 'event' AND state = 'abandoned'",
    },
    Gauge {
        name: "index_lag_seconds",
        help: "The longest that a change took to reach the index, of those that did in the last five minutes.",
        merge: Merge::Max,
        query: "SELECT max(lag) / 1000.0 FROM senders WHERE heard_at > ?3",
    },
];

#[derive(Serialize, Deserialize)]
pub struct CountBacklog;

impl Steps for CountBacklog {
    /// Each gauge's value, by its name.
    type Output = Vec<BTreeMap<String, f64>>;

    async fn run_in(self, object: &Object) -> Result<Self::Output> {
        let columns: Vec<_> =
            GAUGES.iter().map(|it| format!("coalesce(({}), 0) AS {}", it.query, it.name)).collect();
        let ago = |seconds: u64| json!(object.edge.now().0.saturating_sub(seconds * 1000));
        object.query_index(
            &format!("SELECT {}", columns.join(", ")),
            &[ago(0), ago(DAY), ago(5 * MINUTE)],
        )
    }
}

fn lines(name: &str, help: &str, value: f64) -> String {
    format!("# HELP vxp_{name} {help}\n# TYPE vxp_{name} gauge\nvxp_{name} {value}\n")
}

impl Edge {
    pub async fn metrics(&self) -> Result<String> {
        let (shards, controls) = try_join(self.ask_index(&CountBacklog), self.controls()).await?;
        let mut text = String::new();
        for Gauge { name, help, merge, .. } in GAUGES {
            let values = shards.iter().flatten().filter_map(|shard| shard.get(*name).copied());
            let value = values.fold(0.0, |so_far: f64, it| match merge {
                Merge::Sum => so_far + it,
                Merge::Max => so_far.max(it),
            });
            text += &lines(name, help, value);
        }
        let is_paused = u8::from(controls.paused_since.is_some());
        Ok(text + &lines("paused", "1 while the service is paused.", is_paused.into()))
    }
}
