//! Durable Objects: their storage, the calls to them, and their alarms.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use vxp_relationship::store::{MemoryStore, Order, Store};
use vxp_service::host::ObjectName;
use vxp_service::{ring_alarm, serve_call};

use super::host::{Life, MemoryHost};
use super::sql::Database;
use super::{MINUTE, Platform, SECOND, channel};

const ALARM_RETRIES: u32 = 6;

pub struct Object {
    name: ObjectName,
    pub store: RefCell<MemoryStore>,
    pub database: RefCell<Option<Database>>,
    pub alarm: Cell<Option<u64>>,
    /// The time that the last alarm to ring was set for.
    rang_for: Cell<Option<u64>>,
    is_ringing: Cell<bool>,
    life: RefCell<Rc<Life>>,
}

impl Platform {
    fn object(&self, name: &ObjectName) -> Rc<Object> {
        let mut objects = self.objects.borrow_mut();
        Rc::clone(objects.entry(name.clone()).or_insert_with(|| {
            Rc::new(Object {
                name: name.clone(),
                store: RefCell::default(),
                database: RefCell::default(),
                alarm: Cell::new(None),
                rang_for: Cell::new(None),
                is_ringing: Cell::new(false),
                life: RefCell::default(),
            })
        }))
    }

    /// Starts the object anew if it has crashed.
    fn host_in(self: &Rc<Self>, object: &Rc<Object>) -> Rc<MemoryHost> {
        if object.life.borrow().is_over() {
            object.life.take();
        }
        MemoryHost::new(self, object.life.borrow().clone(), Some(Rc::clone(object)))
    }

    pub fn restart_objects(&self) {
        for object in self.objects.borrow().values() {
            object.life.borrow().end(&self.executor);
        }
    }

    /// Whether any object has this text in its storage.
    pub fn stores(&self, text: &str) -> bool {
        self.objects.borrow().values().any(|object| {
            let rows = object.store.borrow().scan("".."\u{10ffff}", Order::Ascending, usize::MAX);
            rows.unwrap().iter().any(|(key, value)| key.contains(text) || value.contains(text))
                || object.database.borrow().as_ref().is_some_and(|it| it.holds(text))
        })
    }

    /// The call goes on if its caller dies. The output is `None` if the call or its answer was lost.
    pub(super) fn call_object(
        self: &Rc<Self>,
        name: &ObjectName,
        call_name: &'static str,
        message: String,
    ) -> impl Future<Output = Option<String>> + use<> {
        let (platform, object) = (Rc::clone(self), self.object(name));
        let (sender, answered) = channel();
        self.executor.spawn(async move {
            platform.executor.sleep(platform.latency()).await;
            if platform.fails(300) {
                return platform.count("lost call");
            }
            platform.trace(format_args!("  {:?} runs {call_name}", object.name.class));
            let host = platform.host_in(&object);
            let (deployment, object_host) = (host.deployment(), host.clone());
            let served =
                async move { serve_call(deployment, object_host, call_name, &message).await };
            let Some(answer) = host.run(served).await else { return };
            platform.executor.sleep(platform.latency()).await;
            if platform.fails(300) {
                return platform.count("lost answer");
            }
            sender.send(answer.unwrap());
        });
        answered
    }

    pub(super) fn set_alarm(self: &Rc<Self>, object: &Rc<Object>, at: u64) {
        // Cloudflare takes this for the alarm that it is running, and deletes it with that one.
        if object.rang_for.get() == Some(at) {
            object.alarm.set(None);
            return self.count("dropped alarm");
        }
        if object.alarm.replace(Some(at)) == Some(at) {
            return;
        }
        let mut delay = at.saturating_sub(self.now());
        if self.fails(50) {
            self.count("late alarm");
            delay += self.dice.pick(&[1, SECOND, 20 * SECOND, 2 * MINUTE]);
        }
        self.ring_after(delay, Rc::clone(object), at);
    }

    fn ring_after(self: &Rc<Self>, delay: u64, object: Rc<Object>, at: u64) {
        let platform = Rc::clone(self);
        self.executor.after(delay, move || {
            if object.alarm.get() != Some(at) {
                return;
            }
            // One handler runs at a time.
            if object.is_ringing.replace(true) {
                return platform.ring_after(SECOND, object, at);
            }
            object.alarm.set(None);
            object.rang_for.set(Some(at));
            platform.executor.spawn(Rc::clone(&platform).ring(object));
        });
    }

    /// A handler that fails or dies is retried, unless another alarm has been set.
    async fn ring(self: Rc<Self>, object: Rc<Object>) {
        for retry in 0..=ALARM_RETRIES {
            self.trace(format_args!("  {:?} has its alarm", object.name.class));
            let host = self.host_in(&object);
            let outcome = host.run(ring_alarm(host.deployment(), host.clone())).await;
            if matches!(outcome, Some(Ok(()))) || object.alarm.get().is_some() {
                break;
            }
            self.executor.sleep((2 * SECOND) << retry).await;
        }
        object.is_ringing.set(false);
    }
}
