//! Reserves one of an object's connections, before the transaction that starts a post's lease.

use serde_json::{Value, json};
use vxp_relationship::backend::BackendCall;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::wake::connections::{Lane, Slot};

use super::Object;
use crate::backend;

const RELEASED: &str = "a connection was released";
/// Agents wait 15 seconds for an answer, and the backend's call has 10 of them.
const MAX_WAIT_SECONDS: u64 = 4;

/// A reserved connection. Dropping it makes room for the next post.
pub(super) struct Connection {
    object: Object,
    slot: Slot,
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Err(error) = self.object.release(&self.slot) {
            self.object.edge.log().failure("background_work_failed", &error, json!({}));
        }
    }
}

impl Object {
    /// Reserves a connection, or gives `None` if the lane is full.
    pub(super) fn connect(&self, lane: Lane) -> Result<Option<Connection>> {
        let slot = self.with_agenda(|agenda| agenda.take_slot(lane, self.edge.now()))?;
        Ok(slot.map(|slot| Connection { object: self.clone(), slot }))
    }

    fn release(&self, slot: &Slot) -> Result<()> {
        let now = self.edge.now();
        self.notify(RELEASED);
        let can_fire_more = self.with_agenda(|agenda| agenda.release(slot, now))?;
        if can_fire_more { self.ring_by(now) } else { Ok(()) }
    }

    /// Reserves a connection for a call to the backend about an operation, waiting briefly if none is
    /// free.
    pub(super) async fn connect_for_operation(&self) -> Result<Connection> {
        let deadline = self.edge.now().plus_seconds(MAX_WAIT_SECONDS);
        loop {
            if let Some(connection) = self.connect(Lane::Operations)? {
                return Ok(connection);
            }
            if !self.wait_for(RELEASED, deadline).await {
                let busy = "the company's backend is busy with this customer; try again";
                return Err(Code::TemporarilyUnavailable.because(busy).retry_after(1));
            }
        }
    }

    pub(super) async fn ask_backend(&self, call: BackendCall) -> Result<Value> {
        let _connection = self.connect_for_operation().await?;
        backend::ask(&self.edge, call).await
    }
}
