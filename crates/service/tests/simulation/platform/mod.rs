//! Cloudflare, as far as the flows can tell, with the faults that it is allowed to have.

mod executor;
mod host;
mod network;
mod objects;
mod sql;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::rc::Rc;

use vxp_relationship::clock::Instant;
use vxp_service::host::ObjectName;
use vxp_service::http::Response;
use vxp_service::{Isolate, serve_request};

pub use self::executor::{DAY, HOUR, MINUTE, SECOND};
pub use self::host::signature;
pub use self::network::{HttpRequest, Internet, Outgoing};

use self::executor::{Executor, channel};
use self::host::{Life, MemoryHost};
use self::objects::Object;
use crate::Tally;
use crate::company::company;
use crate::dice::Dice;

pub struct Platform {
    pub executor: Executor,
    pub dice: Dice,
    /// It scales the chance of every fault. At 0 nothing fails.
    pub storm: Cell<usize>,
    pub tally: RefCell<Tally>,
    pub log: RefCell<Vec<String>>,
    internet: Rc<dyn Internet>,
    isolate: RefCell<Result<Rc<Isolate>, String>>,
    objects: RefCell<BTreeMap<ObjectName, Rc<Object>>>,
    is_traced: bool,
}

impl Platform {
    pub fn new(seed: u64, internet: Rc<dyn Internet>, is_traced: bool) -> Rc<Self> {
        let dice = Dice::new(seed);
        Rc::new(Self {
            executor: Executor::new(dice.roll()),
            dice,
            storm: Cell::new(0),
            tally: RefCell::default(),
            log: RefCell::default(),
            internet,
            isolate: RefCell::new(Ok(Isolate::new(company()))),
            objects: RefCell::default(),
            is_traced,
        })
    }

    pub fn now(&self) -> u64 {
        self.executor.now()
    }

    /// Whether a fault strikes whose chance in the mildest storm is one in `chances`.
    pub fn fails(&self, chances: usize) -> bool {
        self.dice.below(chances) < self.storm.get()
    }

    pub fn trace(&self, what: Arguments) {
        if self.is_traced {
            println!("{} {what}", Instant(self.now()).rfc3339());
        }
    }

    pub fn count(&self, what: &str) {
        self.trace(format_args!("{what}"));
        *self.tally.borrow_mut().entry(what.into()).or_default() += 1;
    }

    /// Often none, so that much happens while the clock stands still.
    fn latency(&self) -> u64 {
        if self.fails(100) { 3 * SECOND } else { self.dice.pick(&[0, 0, 0, 0, 1, 20]) }
    }

    /// `None` if the Worker died before it answered.
    pub async fn serve(self: &Rc<Self>, request: HttpRequest) -> Option<Response> {
        let host = MemoryHost::new(self, Rc::new(Life::default()), None);
        let deployment = host.deployment();
        host.run(serve_request(deployment, Box::new(request))).await
    }

    /// A deploy with a malformed secret, and after `millis` another that mends it.
    pub fn misconfigure(self: &Rc<Self>, millis: u64) {
        self.count("misconfigured");
        self.deploy(Err("a secret is malformed".into()));
        let platform = Rc::clone(self);
        self.executor.after(millis, move || platform.deploy(Ok(Isolate::new(company()))));
    }

    fn deploy(&self, isolate: Result<Rc<Isolate>, String>) {
        *self.isolate.borrow_mut() = isolate;
        self.restart_objects();
    }
}
