//! Inside an object: transactions, and the one alarm that stands for all of its timers.

use js_sys::JsString;
use serde_json::json;
use vxp_relationship::clock::Instant;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::store::{Tx, UseCase, Writes};
use vxp_relationship::wake::{Fire, Postpone};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::sql::SqlStore;
use crate::deployment::Edge;
use crate::platform::{Env, ObjectMemory, ObjectState, Storage, now, random_text, thrown};

/// The rest wait for the next alarm, which follows at once.
const TIMERS_PER_ALARM: usize = 200;

#[derive(Clone)]
pub struct Object {
    pub edge: Edge,
    storage: Storage,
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
        self.wake_by(wake_at).map(|()| output)
    }

    pub(super) fn wake_by(&self, at: Option<Instant>) -> Result<()> {
        match (at, self.memory.alarm()) {
            (Some(at), Some(armed)) if (at.0 as f64) < armed => self.arm(at),
            (Some(_), None) => self.arm_for_earliest_timer().map(drop),
            _ => Ok(()),
        }
    }

    fn transact<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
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
        self.in_savepoint(&mut |store| body(&mut Tx::new(&self.edge.company, store, now(), &seed)))
    }

    fn in_savepoint(&self, body: &mut dyn FnMut(&mut SqlStore) -> Result<()>) -> Result<()> {
        let (mut store, mut result) = (self.open()?, Ok(()));
        let committed = self.storage.transaction(&mut || {
            result = body(&mut store);
            // Throwing is what rolls it back.
            result.as_ref().map(drop).map_err(|_| JsValue::NULL)
        });
        result?;
        committed.map_err(thrown).map(|()| self.remember(&store))
    }

    pub(super) fn store_all(&self, writes: &Writes) -> Result<()> {
        self.in_savepoint(&mut |store| store.write_all(writes))
    }

    pub(super) fn open(&self) -> Result<SqlStore> {
        self.store_any_draft();
        SqlStore::open(self.storage.sql(), self.memory.schema())
    }

    fn remember(&self, committed: &SqlStore) {
        self.memory.set_schema(Some(committed.schema()));
        if committed.has_written() {
            self.memory.set_revision(self.memory.revision().wrapping_add(1));
        }
    }

    fn arm(&self, at: Instant) -> Result<()> {
        self.storage.set_alarm(at.0 as f64).map_err(thrown)?;
        self.memory.set_alarm(Some(at.0 as f64));
        Ok(())
    }

    /// False if there is no timer.
    fn arm_for_earliest_timer(&self) -> Result<bool> {
        let earliest = self.transact(|tx| tx.timers(1))?.pop();
        earliest.map_or(Ok(false), |timer| self.arm(timer.due).map(|()| true))
    }

    /// Starts what is due without waiting for it, so that a hanging inbox holds up nothing else.
    pub async fn wake(&self) -> Result<()> {
        self.memory.set_alarm(None);
        let (timers, woken_at) = self.transact(|tx| Ok((tx.timers(TIMERS_PER_ALARM)?, tx.now)))?;
        for timer in timers.into_iter().take_while(|timer| timer.due <= woken_at) {
            match self.transact(|tx| Fire(timer.clone()).run(tx)) {
                Ok(work) => work.map_or(Ok(()), |work| self.start(work))?,
                Err(error) => {
                    self.edge.log().failure("timer_failed", &error, json!({}));
                    self.transact(|tx| Postpone(timer).run(tx))?;
                }
            }
        }
        // An object with no records left gives back its tables, and costs nothing.
        if !self.arm_for_earliest_timer()? && self.transact(|tx| tx.is_empty())? {
            let deleted = self.storage.delete_all().map_err(thrown)?;
            self.memory.set_schema(None);
            JsFuture::from(deleted).await.map_err(thrown)?;
        }
        Ok(())
    }
}
