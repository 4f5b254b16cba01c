//! The one object that holds API keys, agents' statuses and the pause. Every isolate keeps a copy.

pub mod agents;
pub mod keys;
pub mod pause;

use serde::{Deserialize, Serialize};

use self::agents::Standing;
use self::keys::ApiKey;
use self::pause::Paused;
use crate::context::Controls;
use crate::error::Result;
use crate::store::{Record, Tx, UseCase};

/// Counts the changes, so that a slow read never replaces a newer copy.
#[derive(Default, Serialize, Deserialize)]
struct Changes(u64);

impl Record for Changes {
    const KIND: &'static str = "changes";
}

fn count_change(tx: &mut Tx) -> Result<()> {
    let Changes(count) = tx.get("")?.unwrap_or_default();
    tx.put("", &Changes(count + 1))
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub changes: u64,
    pub controls: Controls,
    pub keys: Vec<ApiKey>,
}

#[derive(Serialize, Deserialize)]
pub struct ReadControls;

impl UseCase for ReadControls {
    type Output = Snapshot;

    fn run(self, tx: &mut Tx) -> Result<Snapshot> {
        let Changes(changes) = tx.get("")?.unwrap_or_default();
        let agents = tx.all::<Standing>("")?.into_iter().map(|it| (it.client_id, it.status));
        let controls = Controls { paused_since: Paused::since(tx)?, agents: agents.collect() };
        Ok(Snapshot { changes, controls, keys: tx.all("")? })
    }
}
