//! Inside an object: its transactions.

use js_sys::JsString;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::store::{Tx, UseCase};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::sql::SqlStore;
use crate::deployment::Edge;
use crate::platform::{Env, ObjectMemory, ObjectState, Storage, now, random_text, thrown};

#[derive(Clone)]
pub struct Object {
    pub edge: Edge,
    pub(super) storage: Storage,
    pub(super) memory: ObjectMemory,
}

impl Object {
    pub fn new(
        config: &JsString,
        env: Env,
        state: ObjectState,
        memory: ObjectMemory,
        request_id: String,
    ) -> Result<Self> {
        let storage = state.storage();
        Ok(Self { storage, edge: Edge::new(config, env, state.into(), request_id)?, memory })
    }

    pub fn run<U: UseCase>(&self, use_case: U) -> Result<U::Output> {
        self.run_with(|tx| use_case.run(tx))
    }

    /// With no await between them, the writes and the alarm that they need are stored as one.
    pub(super) fn run_with<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (output, wake_at) = self.transact(|tx| Ok((body(tx)?, tx.wake_at)))?;
        if let Some(due) = wake_at {
            self.ring_by(due)?;
        }
        Ok(output)
    }

    /// For the alarm's handler, which sets the alarm once, at its end.
    pub(super) fn run_without_arming<U: UseCase>(&self, use_case: U) -> Result<U::Output> {
        self.transact(|tx| use_case.run(tx))
    }

    pub(super) fn transact<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (mut body, mut output) = (Some(body), None);
        self.atomically(&mut |tx| {
            output = body.take().map(|body| body(tx)).transpose()?;
            Ok(())
        })?;
        output.ok_or_else(|| Error::internal("the transaction did not run"))
    }

    /// Not generic, so that the bundle has one copy of it.
    fn atomically(&self, body: &mut dyn FnMut(&mut Tx) -> Result<()>) -> Result<()> {
        let seed = random_text()?;
        let schema = self.in_savepoint(&mut || {
            // Opening migrates, so a migration that fails is undone too.
            let mut store = SqlStore::open(self.storage.sql(), self.memory.schema())?;
            let mut tx = Tx::new(&self.edge.company, &mut store, now(), &seed);
            body(&mut tx)?;
            if let Some(due) = tx.wake_at {
                self.with_agenda(|agenda| agenda.note_timer(due));
            }
            Ok(store.schema())
        })?;
        self.memory.set_schema(schema);
        Ok(())
    }

    fn in_savepoint<T>(&self, body: &mut dyn FnMut() -> Result<T>) -> Result<Option<T>> {
        let mut result = Ok(None);
        let committed = self.storage.transaction(&mut || {
            result = body().map(Some);
            // Throwing is what rolls it back.
            result.as_ref().map(drop).map_err(|_| JsValue::NULL)
        });
        let output = result?;
        committed.map_err(thrown)?;
        Ok(output)
    }

    /// An object with no records left gives back its tables, and costs nothing.
    pub(super) async fn delete_if_empty(&self) -> Result<()> {
        if self.transact(|tx| tx.is_empty())? {
            let deleted = self.storage.delete_all().map_err(thrown)?;
            self.memory.set_schema(None);
            JsFuture::from(deleted).await.map_err(thrown)?;
        }
        Ok(())
    }
}
