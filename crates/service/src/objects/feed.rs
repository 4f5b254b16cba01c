//! Taking an object's updates to the index.

use serde::{Deserialize, Serialize};
use vxp_relationship::error::Result;
use vxp_relationship::index::feed::{BeginUpdate, FinishUpdate, Update};

use super::{Object, Steps};

/// Sends the next update now, and returns once the index has it. Timers send any that follow.
#[derive(Serialize, Deserialize)]
pub struct FlushIndex;

impl Steps for FlushIndex {
    type Output = ();

    async fn run_in(self, object: &Object) -> Result<()> {
        match object.run(BeginUpdate)? {
            Some(update) => object.update_index(update).await,
            None => Ok(()),
        }
    }
}

impl Object {
    pub(super) fn start_updating_index(&self, update: Update) -> Result<()> {
        let object = self.clone();
        self.edge.in_background(async move { object.update_index(update).await })
    }

    async fn update_index(&self, update: Update) -> Result<()> {
        self.edge.index_shard(update.shard).ask(&update).await?;
        self.run(FinishUpdate(update))
    }
}
