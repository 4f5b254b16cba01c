//! Inside an object: its transactions, its memory, and calls that wait for one another.

use std::rc::Rc;

use vxp_relationship::clock::Instant;
use vxp_relationship::context::{Cause, Context};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::store::{Tx, UseCase};
use vxp_relationship::wake::agenda::Agenda;

use crate::deployment::Edge;
use crate::host::{Memory, ObjectHost, Sql};

#[derive(Clone)]
pub struct Object {
    pub edge: Edge,
    pub(super) host: Rc<dyn ObjectHost>,
}

impl Object {
    pub fn run<U: UseCase>(&self, use_case: U) -> Result<U::Output> {
        self.run_with(|tx| use_case.run(tx))
    }

    /// Runs a transaction and sets the alarm that it needs. No await separates them, so they are stored
    /// together.
    pub fn run_with<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (output, wake_at) = self.transact(|tx| Ok((body(tx)?, tx.wake_at)))?;
        if let Some(due) = wake_at {
            self.ring_by(due)?;
        }
        Ok(output)
    }

    /// Runs a use case and leaves the alarm alone. The alarm's handler sets it once, at its end.
    pub(super) fn run_without_arming<U: UseCase>(&self, use_case: U) -> Result<U::Output> {
        self.transact(|tx| use_case.run(tx))
    }

    pub(super) fn transact<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let seed = self.edge.random_text()?;
        // The host's closure is `FnMut` and returns no value, so the body and its output pass through
        // options.
        let (mut body, mut output) = (Some(body), None);
        self.host.transaction(&mut |store| {
            let mut tx = Tx::new(&self.edge.company, store, self.edge.now(), &seed);
            tx.context = Some(self.context());
            output = body.take().map(|body| body(&mut tx)).transpose()?;
            if let Some(due) = tx.wake_at {
                self.with_agenda(|agenda| agenda.note_timer(due))?;
            }
            Ok(())
        })?;
        output.ok_or_else(|| Error::internal("the transaction did not run"))
    }

    fn context(&self) -> Context {
        let (author, request_id) = ((*self.edge.author).clone(), self.edge.request_id.to_string());
        Context {
            cause: Cause { author, request_id },
            controls: self.edge.known_controls(),
            keeps_journal: self.edge.keeps_journal(),
        }
    }

    pub fn with_sql<T>(&self, body: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        let (mut body, mut output) = (Some(body), None);
        self.host.sql_transaction(&mut |sql| {
            output = body.take().map(|body| body(sql)).transpose()?;
            Ok(())
        })?;
        output.ok_or_else(|| Error::internal("the transaction did not run"))
    }

    pub(super) fn with_memory<T>(&self, body: impl FnOnce(&mut Memory) -> T) -> Result<T> {
        let (mut body, mut output) = (Some(body), None);
        self.host.with_memory(&mut |memory| output = body.take().map(|body| body(memory)));
        output.ok_or_else(|| Error::internal("the object's memory was not opened"))
    }

    pub(super) fn with_agenda<T>(&self, body: impl FnOnce(&mut Agenda) -> T) -> Result<T> {
        self.with_memory(|memory| body(&mut memory.agenda))
    }

    /// Waits for a notice on `topic`. Gives false if the deadline comes first.
    pub(super) async fn wait_for(&self, topic: &str, deadline: Instant) -> bool {
        let millis = deadline.0.saturating_sub(self.edge.now().0);
        millis > 0 && self.host.wait_for(topic, millis).await.is_some()
    }

    pub(super) fn notify(&self, topic: &str) {
        self.host.notify(topic, "");
    }
}
