//! One thread of tasks on a virtual clock. The clock moves only when every task waits.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::future::LocalBoxFuture;

use crate::dice::Dice;

/// Times and durations are in milliseconds.
pub const SECOND: u64 = 1000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

const START: u64 = 1_800_000_000 * SECOND;
/// No history needs nearly so many.
const MAX_EVENTS: u64 = 200_000;

pub type TaskId = usize;
type Ready = Arc<Mutex<VecDeque<TaskId>>>;
type Event = Box<dyn FnOnce()>;

struct Task {
    future: LocalBoxFuture<'static, ()>,
    waker: Waker,
}

struct TaskWaker {
    id: TaskId,
    ready: Ready,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.ready.lock().unwrap().push_back(self.id);
    }
}

pub struct Executor {
    now: Cell<u64>,
    tasks: RefCell<Vec<Option<Task>>>,
    ready: Ready,
    /// By time, and then by a roll of the dice.
    events: RefCell<BTreeMap<(u64, u64), Event>>,
    events_run: Cell<u64>,
    last_event_at: Cell<u64>,
    dice: Dice,
}

impl Executor {
    pub fn new(seed: u64) -> Self {
        Self {
            now: Cell::new(START),
            tasks: RefCell::default(),
            ready: Ready::default(),
            events: RefCell::default(),
            events_run: Cell::new(0),
            last_event_at: Cell::new(START),
            dice: Dice::new(seed),
        }
    }

    pub fn now(&self) -> u64 {
        self.now.get()
    }

    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) -> TaskId {
        let id = self.tasks.borrow().len();
        let waker = Waker::from(Arc::new(TaskWaker { id, ready: Arc::clone(&self.ready) }));
        waker.wake_by_ref();
        self.tasks.borrow_mut().push(Some(Task { future: Box::pin(future), waker }));
        id
    }

    /// Only an event may call this, since no task is running then.
    pub fn cancel(&self, id: TaskId) {
        let task = self.tasks.borrow_mut()[id].take();
        drop(task);
    }

    pub fn after(&self, millis: u64, event: impl FnOnce() + 'static) {
        self.events.borrow_mut().insert((self.now() + millis, self.dice.roll()), Box::new(event));
    }

    pub async fn sleep(&self, millis: u64) {
        let (sender, woken) = channel();
        self.after(millis, move || sender.send(()));
        woken.await;
    }

    pub fn run_until(&self, end: u64) {
        loop {
            self.poll_ready_tasks();
            let Some((at, event)) = self.next_event(end) else { break };
            self.now.set(at);
            self.last_event_at.set(at);
            self.events_run.set(self.events_run.get() + 1);
            assert!(self.events_run.get() < MAX_EVENTS, "the history never comes to rest");
            event();
        }
        self.now.set(end);
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.borrow().iter().all(Option::is_none)
    }

    /// Whether an event has run in the last `millis`, or is due in the next.
    pub fn has_event_within(&self, millis: u64) -> bool {
        let next = self.events.borrow().first_key_value().map(|((at, _), _)| *at);
        self.last_event_at.get() + millis >= self.now()
            || next.is_some_and(|at| at <= self.now() + millis)
    }

    /// Events hold the platform, which holds them, so they would never be freed.
    pub fn forget_events(&self) {
        self.events.take();
    }

    fn next_event(&self, end: u64) -> Option<(u64, Event)> {
        let mut events = self.events.borrow_mut();
        let first = events.first_entry().filter(|first| first.key().0 <= end)?;
        Some((first.key().0, first.remove()))
    }

    fn poll_ready_tasks(&self) {
        loop {
            let Some(id) = self.ready.lock().unwrap().pop_front() else { return };
            let Some(mut task) = self.tasks.borrow_mut()[id].take() else { continue };
            if task.future.as_mut().poll(&mut Context::from_waker(&task.waker)).is_pending() {
                self.tasks.borrow_mut()[id] = Some(task);
            }
        }
    }
}

struct Channel<T> {
    value: Cell<Option<T>>,
    is_closed: Cell<bool>,
    waker: Cell<Option<Waker>>,
}

pub struct Sender<T>(Rc<Channel<T>>);

impl<T> Sender<T> {
    pub fn send(self, value: T) {
        self.0.value.set(Some(value));
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.0.is_closed.set(true);
        self.0.waker.take().into_iter().for_each(Waker::wake);
    }
}

/// For one value. The future gives `None` if the sender is dropped, as in a crash.
pub fn channel<T>() -> (Sender<T>, impl Future<Output = Option<T>>) {
    let channel = Rc::new(Channel {
        value: Cell::new(None),
        is_closed: Cell::new(false),
        waker: Cell::new(None),
    });
    let sender = Sender(Rc::clone(&channel));
    let received = poll_fn(move |context| {
        if channel.is_closed.get() {
            return Poll::Ready(channel.value.take());
        }
        channel.waker.set(Some(context.waker().clone()));
        Poll::Pending
    });
    (sender, received)
}
