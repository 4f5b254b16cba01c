//! Judges what was seen against the invariants of docs/architecture.md. It calls no rule of the product,
//! and its numbers are the documentation's.
//!
//! Calls overlap and answers get lost, so a fact may be unknown for the time of a call. Then either
//! outcome passes. Where nothing overlapped and nothing was lost, exactly one does.

mod across;
mod authority;
mod consent;
mod hints;
mod operations;
mod poppy;
mod requests;
mod truth;

use serde_json::Value;

pub use self::across::judge_lists;
use crate::company::{API_KEY, CUSTOMER};
use crate::history::AtRest;
use crate::platform::Platform;
use crate::seen::Seen;

pub struct Model<'a> {
    seen: &'a Seen,
    platform: &'a Platform,
    /// What the backend had received before anything was read at rest.
    events: Vec<Value>,
    rest: AtRest,
}

pub fn judge(seen: &mut Seen, platform: &Platform, events: Vec<Value>, rest: AtRest) {
    for record in rest.records.iter().filter(|record| record["type"] == "relationship") {
        seen.note_company_view(&record["data"]);
    }
    judge_lists(&rest);
    let model = Model { seen, platform, events, rest };
    model.judge_consents();
    model.judge_requests();
    model.judge_hints();
    model.judge_operations();
    model.judge_conversations();
    model.judge_audit();
    model.judge_batches();
    model.judge_holds();
    model.judge_log();
    assert_eq!(model.exported("event").count(), 0, "an event is left undelivered");
}

impl Model<'_> {
    fn exported(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.rest.records.iter().filter(move |it| it["type"] == kind).map(|it| &it["data"])
    }

    fn find_exported(&self, kind: &'static str, member: &str, id: &Value) -> Option<&Value> {
        self.exported(kind).find(|data| data[member] == *id)
    }

    /// The event of this type whose data has this `id`. There are never two.
    fn event(&self, kind: &str, member: &str, id: &Value) -> Option<&Value> {
        let mut found =
            self.events.iter().filter(|it| it["type"] == kind && it["data"][member] == *id);
        let first = found.next();
        assert_eq!(found.next(), None, "a second {kind}");
        first
    }

    /// The data of the event about a record. There is one exactly if it `is_owed`.
    fn owed_event(
        &self,
        kind: &str,
        member: &str,
        record: &Value,
        is_owed: bool,
    ) -> Option<&Value> {
        let event = self.event(kind, member, &record[member]);
        assert_eq!(event.is_some(), is_owed, "whether there is a {kind} for {record}");
        event.map(|event| &event["data"])
    }

    /// Invariant 7.
    fn judge_log(&self) {
        let tokens = self.seen.grants.iter().flat_map(|grant| &grant.tokens);
        let tokens = tokens.flat_map(|it| [it.access.as_str(), &it.refresh]);
        let secrets: Vec<_> = tokens.chain([CUSTOMER, API_KEY]).collect();
        for line in self.platform.log.borrow().iter() {
            assert!(!secrets.iter().any(|it| line.contains(it)), "a secret is logged: {line}");
            assert!(!line.contains("timer_"), "a timer failed: {line}");
        }
    }
}
