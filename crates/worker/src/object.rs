//! The service's [`ObjectHost`] in a Durable Object.

use futures_util::future::LocalBoxFuture;
use js_sys::{Function, Promise};
use vxp_relationship::clock::Instant;
use vxp_relationship::error::Result;
use vxp_relationship::store::Store;
use vxp_service::host::{Memory, ObjectHost, Sql};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::platform::{ObjectMemory, Storage, clear_timeout, set_timeout, thrown};
use crate::sql::SqlStore;

pub struct DurableObject {
    pub storage: Storage,
    pub memory: ObjectMemory,
}

impl DurableObject {
    fn atomically<T>(&self, mut body: impl FnMut() -> Result<T>) -> Result<Option<T>> {
        let mut outcome = Ok(None);
        let committed = self.storage.transaction(&mut || {
            outcome = body().map(Some);
            // The runtime rolls the transaction back only if this closure throws.
            if outcome.is_ok() { Ok(()) } else { Err(JsValue::NULL) }
        });
        let output = outcome?;
        committed.map_err(thrown)?;
        Ok(output)
    }

    /// Runs `body` in a transaction, and gives the schema's version. Opening the store migrates it, so
    /// a migration that fails is undone too.
    fn with_store(&self, body: &mut dyn FnMut(&mut dyn Store) -> Result<()>) -> Result<u32> {
        let mut store = SqlStore::open(self.storage.sql(), self.memory.schema())?;
        body(&mut store)?;
        Ok(store.schema())
    }

    fn for_each_waiter(&self, topic: &str, mut visit: impl FnMut(Function)) {
        let topic = JsValue::from(topic);
        self.memory.waiters().for_each(&mut |awaited, wake| {
            if awaited == topic {
                visit(wake.unchecked_into());
            }
        });
    }
}

impl ObjectHost for DurableObject {
    fn transaction(&self, body: &mut dyn FnMut(&mut dyn Store) -> Result<()>) -> Result<()> {
        let schema = self.atomically(|| self.with_store(body))?;
        self.memory.set_schema(schema);
        Ok(())
    }

    fn sql_transaction(&self, body: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        self.atomically(|| body(&self.storage.sql())).map(drop)
    }

    fn set_alarm(&self, at: Instant) -> Result<()> {
        self.storage.set_alarm(at.0 as f64).map_err(thrown)
    }

    fn delete_all(&self) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(async {
            let deleted = self.storage.delete_all().map_err(thrown)?;
            self.memory.set_schema(None);
            JsFuture::from(deleted).await.map_err(thrown)?;
            Ok(())
        })
    }

    fn with_memory(&self, body: &mut dyn FnMut(&mut Memory)) {
        let mut memory = serde_wasm_bindgen::from_value(self.memory.service()).unwrap_or_default();
        body(&mut memory);
        self.memory.set_service(&serde_wasm_bindgen::to_value(&memory).unwrap_or_default());
    }

    fn wait_for(&self, topic: &str, millis: u64) -> LocalBoxFuture<'_, Option<String>> {
        let mut wake = JsValue::UNDEFINED.unchecked_into();
        let woken = Promise::new(&mut |resolve, _| wake = resolve);
        let timer = set_timeout(&wake, millis as f64);
        self.memory.waiters().set(&wake, &topic.into());
        Box::pin(async move {
            let news = JsFuture::from(woken).await;
            self.memory.waiters().delete(&wake);
            clear_timeout(&timer);
            news.ok()?.as_string()
        })
    }

    fn count_waiting(&self, topic: &str) -> usize {
        let mut count = 0;
        self.for_each_waiter(topic, |_| count += 1);
        count
    }

    fn notify(&self, topic: &str, news: &str) {
        self.for_each_waiter(topic, |wake| {
            self.memory.waiters().delete(&wake);
            // A promise's `resolve` does not throw.
            wake.call1(&JsValue::NULL, &news.into()).ok();
        });
    }
}
