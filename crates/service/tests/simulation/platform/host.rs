//! The service's [`Host`] and [`ObjectHost`] on the simulated platform.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use futures_util::future::{LocalBoxFuture, ready};
use vxp_relationship::clock::Instant;
use vxp_relationship::consent::words::Intl;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::jose::{Algorithm, PrivateKey, PublicKey};
use vxp_relationship::store::{MemoryStore, Store};
use vxp_service::Deployment;
use vxp_service::host::{
    Fetch, Fetched, Host, Hosting, Memory, NoAnswer, ObjectHost, ObjectName, Sql,
};
use vxp_service::log::Level;

use super::Platform;
use super::executor::{Executor, Sender, TaskId, channel};
use super::objects::Object;

/// Stands in for ES256, which would take most of the time. `x` is the member of the signer's JWK.
pub fn signature(x: &str, message: &[u8]) -> Vec<u8> {
    let mut hasher = DefaultHasher::new();
    (x, message).hash(&mut hasher);
    hasher.finish().to_be_bytes().to_vec()
}

fn signature_by(key: &PublicKey, message: &[u8]) -> Option<Vec<u8>> {
    let PublicKey::P256 { x, .. } = key else { return None };
    Some(signature(x, message))
}

struct Waiter {
    topic: String,
    wake: Rc<Cell<Option<Sender<String>>>>,
    until: u64,
}

/// What a crash takes from one request's Worker, or from one object.
#[derive(Default)]
pub struct Life {
    is_over: Cell<bool>,
    tasks: RefCell<Vec<TaskId>>,
    memory: RefCell<Memory>,
    waiters: RefCell<Vec<Waiter>>,
}

impl Life {
    pub fn is_over(&self) -> bool {
        self.is_over.get()
    }

    pub fn end(&self, executor: &Executor) {
        self.is_over.set(true);
        self.tasks.take().into_iter().for_each(|task| executor.cancel(task));
    }
}

pub struct MemoryHost {
    platform: Rc<Platform>,
    life: Rc<Life>,
    /// `None` in the Worker.
    object: Option<Rc<Object>>,
}

impl MemoryHost {
    pub fn new(platform: &Rc<Platform>, life: Rc<Life>, object: Option<Rc<Object>>) -> Rc<Self> {
        Rc::new(Self { platform: Rc::clone(platform), life, object })
    }

    pub fn deployment(self: &Rc<Self>) -> Deployment {
        Deployment { host: self.clone(), isolate: self.platform.isolate.borrow().clone() }
    }

    /// Starts the work at once. Its output is `None` if a crash ends it.
    pub fn run<T: 'static, F: Future<Output = T> + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        let (sender, output) = channel();
        let task = self.platform.executor.spawn(async move { sender.send(work.await) });
        self.life.tasks.borrow_mut().push(task);
        output
    }

    /// Every await calls this. The crash may come before or after the awaited I/O has its effect.
    fn risk_a_crash(&self) {
        if self.platform.fails(200) {
            let (platform, life) = (Rc::clone(&self.platform), Rc::clone(&self.life));
            self.platform.executor.after(self.platform.latency(), move || {
                platform.count("crash");
                life.end(&platform.executor);
            });
        }
    }

    /// Dropping a crashed task runs its destructors, which a real crash would not. They get no storage.
    fn storage(&self) -> Result<&Rc<Object>> {
        let object = self.object.as_ref().filter(|_| !self.life.is_over());
        object.ok_or_else(|| Error::internal("the object has crashed"))
    }
}

impl Host for MemoryHost {
    fn hosting(&self) -> Hosting {
        Hosting::Cloudflare
    }

    fn now(&self) -> Instant {
        Instant(self.platform.now())
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        bytes.fill_with(|| self.platform.dice.roll() as u8);
        Ok(())
    }

    fn sign<'a>(
        &'a self,
        key: &'a PrivateKey,
        message: &'a [u8],
    ) -> LocalBoxFuture<'a, Option<Vec<u8>>> {
        Box::pin(async move {
            self.risk_a_crash();
            self.platform.executor.sleep(self.platform.latency()).await;
            signature_by(key.public(), message)
        })
    }

    fn verify<'a>(
        &'a self,
        _: Algorithm,
        key: &'a PublicKey,
        message: &'a [u8],
        signature: &'a [u8],
    ) -> LocalBoxFuture<'a, bool> {
        Box::pin(ready(signature_by(key, message).is_some_and(|it| it == signature)))
    }

    fn fetch<'a>(&'a self, fetch: Fetch<'a>) -> LocalBoxFuture<'a, Result<Fetched, NoAnswer>> {
        self.risk_a_crash();
        Box::pin(self.platform.fetch(fetch))
    }

    fn call_object<'a>(
        &'a self,
        object: &'a ObjectName,
        call_name: &'static str,
        message: String,
    ) -> LocalBoxFuture<'a, Result<String>> {
        self.risk_a_crash();
        let answer = self.platform.call_object(object, call_name, message);
        Box::pin(async { answer.await.ok_or_else(|| Error::internal("the call was lost")) })
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) -> Result<()> {
        if self.platform.fails(100) {
            self.platform.count("dropped work");
        } else {
            drop(self.run(work));
        }
        Ok(())
    }

    fn intl(&self, _: &str) -> Box<dyn Intl> {
        Box::new(PlainIntl)
    }

    fn log(&self, _: Level, line: &str) {
        self.platform.trace(format_args!("  log {line}"));
        self.platform.log.borrow_mut().push(line.into());
    }
}

impl ObjectHost for MemoryHost {
    fn transaction(&self, body: &mut dyn FnMut(&mut dyn Store) -> Result<()>) -> Result<()> {
        self.storage()?.store.borrow_mut().transaction(|store| body(store))
    }

    fn sql_transaction(&self, body: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        self.storage()?.database.borrow_mut().get_or_insert_default().transaction(body)
    }

    fn set_alarm(&self, at: Instant) -> Result<()> {
        self.platform.set_alarm(self.storage()?, at.0);
        Ok(())
    }

    fn delete_all(&self) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(ready(self.storage().map(|object| {
            object.store.replace(MemoryStore::default());
            object.database.take();
            object.alarm.set(None);
        })))
    }

    fn with_memory(&self, body: &mut dyn FnMut(&mut Memory)) {
        body(&mut self.life.memory.borrow_mut());
    }

    fn wait_for(&self, topic: &str, millis: u64) -> LocalBoxFuture<'_, Option<String>> {
        self.risk_a_crash();
        let (sender, news) = channel();
        let (wake, until) = (Rc::new(Cell::new(Some(sender))), self.platform.now() + millis);
        let waiter = Waiter { topic: topic.into(), wake: Rc::clone(&wake), until };
        self.life.waiters.borrow_mut().push(waiter);
        self.platform.executor.after(millis, move || drop(wake.take()));
        Box::pin(news)
    }

    fn count_waiting(&self, topic: &str) -> usize {
        let waiters = self.life.waiters.borrow();
        waiters.iter().filter(|it| it.topic == topic && it.until > self.platform.now()).count()
    }

    fn notify(&self, topic: &str, news: &str) {
        let mut waiters = self.life.waiters.borrow_mut();
        for sender in waiters.extract_if(.., |it| it.topic == topic).flat_map(|it| it.wake.take()) {
            sender.send(news.into());
        }
    }
}

struct PlainIntl;

impl Intl for PlainIntl {
    fn plural(&self, _: &str, count: u64) -> String {
        if count == 1 { "one" } else { "other" }.into()
    }

    fn number(&self, _: &str, number: u64) -> String {
        number.to_string()
    }

    fn date(&self, _: &str, at: Instant) -> String {
        format!("day {}", at.0 / super::DAY)
    }

    fn date_and_time(&self, _: &str, at: Instant) -> String {
        at.rfc3339()
    }
}
