//! The product's peers: the agent with its inbox, and the company's backend.

pub mod agent;
mod backend;
pub mod inbox;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;

use self::backend::Backend;
use crate::company::BACKEND_URL;
use crate::platform::{Internet, Outgoing, Platform};
use crate::seen::Seen;

pub struct Peers {
    seen: Rc<RefCell<Seen>>,
    backend: RefCell<Backend>,
}

impl Peers {
    pub fn new(seen: Rc<RefCell<Seen>>) -> Self {
        Self { seen, backend: RefCell::default() }
    }
}

impl Internet for Peers {
    fn note_start(&self, platform: &Platform, fetch: &Outgoing) {
        let seen = &mut self.seen.borrow_mut();
        match fetch.url.as_str() {
            agent::INBOX_URL => inbox::note_start(seen, platform.now(), &fetch.body),
            agent::STATUS_URL => seen.hints.push((platform.now(), fetch.body.clone())),
            BACKEND_URL => backend::note_start(seen, platform.now(), &fetch.body),
            url => assert_eq!(url, agent::CLIENT_ID, "a fetch to a stranger"),
        }
    }

    fn answer(&self, platform: &Platform, fetch: &Outgoing) -> (u16, Value) {
        let seen = &mut self.seen.borrow_mut();
        match fetch.url.as_str() {
            agent::INBOX_URL => inbox::answer(seen, platform, &fetch.body),
            agent::STATUS_URL => (if platform.fails(4) { 503 } else { 202 }, Value::Null),
            BACKEND_URL => self.backend.borrow_mut().answer(seen, platform, fetch),
            _ => (200, agent::metadata()),
        }
    }
}
