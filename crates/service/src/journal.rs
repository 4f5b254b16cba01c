//! Writing the journal of `vxp serve`, and replaying it.

use serde_json::json;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::journal::{JournalEntry, ListUnwritten, NoteWritten};
use vxp_relationship::restore::{Erasure, PrepareErasure, Redo, RedoKeyRevocation};
use vxp_relationship::retry::POST_TIMEOUT_SECONDS;
use vxp_relationship::seal::Address;

use crate::deployment::Edge;
use crate::host::Hosting;
use crate::http::{Request, Response};
use crate::index::ForgetCustomer;
use crate::objects::Object;
use crate::outbound::{Destination, Outbound};

const MAX_REPLAY_KILOBYTES: usize = 1024;

impl Edge {
    pub fn keeps_journal(&self) -> bool {
        self.host.hosting() == Hosting::OwnServer
    }

    /// Returns once the entries are on the journal's disk.
    pub async fn journal(&self, entries: &[&JournalEntry]) -> Result<()> {
        if !self.keeps_journal() || entries.is_empty() {
            return Ok(());
        }
        let post = Outbound {
            to: Destination::Journal,
            headers: &[],
            body: Some(&json!(entries).to_string()),
            timeout_seconds: POST_TIMEOUT_SECONDS,
            max_answer_bytes: 0,
        };
        if post.send(self).await.is_ok_and(|answer| answer.is_success()) {
            return Ok(());
        }
        let cause = "the journal could not be written; try again";
        Err(Code::TemporarilyUnavailable.because(cause).retry_after(1))
    }
}

impl Object {
    /// Runs before each answer and each execution, so that neither is ahead of the journal.
    pub(crate) async fn write_journal(&self) -> Result<()> {
        if !self.edge.keeps_journal() {
            return Ok(());
        }
        let unwritten = self.run(ListUnwritten)?;
        if unwritten.is_empty() {
            return Ok(());
        }
        self.edge.journal(&unwritten.iter().map(|it| &it.entry).collect::<Vec<_>>()).await?;
        self.run(NoteWritten(unwritten))
    }
}

/// Serves every request of a [`Hosting::Restoring`] edge, which only `vxp serve` can reach. The body is
/// an array of entries.
pub async fn replay(edge: &Edge, request: &Request) -> Result<Response> {
    let body = request.body_up_to(MAX_REPLAY_KILOBYTES).await?;
    let entries: Vec<JournalEntry> = serde_json::from_slice(&body).map_err(|cause| {
        Error::internal(format!("the journal has an entry that this release cannot read: {cause}"))
    })?;
    edge.require_same_objects().await?;
    for entry in entries {
        redo(edge, entry).await?;
    }
    Ok(Response::empty(204))
}

async fn redo(edge: &Edge, entry: JournalEntry) -> Result<()> {
    let (address, call) = match entry {
        JournalEntry::RelationshipRevoked { place, by } => {
            (place.address, Redo::RelationshipRevocation { key: place.key, by })
        }
        JournalEntry::DelegationRevoked { place, by } => {
            (place.address, Redo::DelegationRevocation { key: place.key, by })
        }
        JournalEntry::ExecutionOrdered { place, not_after } => {
            (place.address, Redo::Execution { key: place.key, not_after })
        }
        JournalEntry::CustomerErased { address, at } => {
            return redo_erasure(edge, &address, PrepareErasure(at)).await;
        }
        JournalEntry::KeyRevoked { key_id } => {
            return edge.controls_object().ask(&RedoKeyRevocation(key_id)).await;
        }
    };
    edge.customer(&address).ask(&call).await
}

async fn redo_erasure(edge: &Edge, address: &Address, prepare: PrepareErasure) -> Result<()> {
    let Erasure::Due { customer_id } = edge.customer(address).ask(&prepare).await? else {
        return Ok(());
    };
    // Only the customer's object knows their id, so the index forgets it while a second try could.
    if let Some(customer_id) = &customer_id {
        edge.ask_index(&ForgetCustomer(customer_id.clone())).await?;
    }
    edge.erase(address).await
}
