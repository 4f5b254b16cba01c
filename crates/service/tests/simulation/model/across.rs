//! What spans customers: the lists, the audit trail, batches, and the holds of a pause or a block.

use serde_json::Value;

use super::Model;
use crate::history::AtRest;
use crate::platform::SECOND;
use crate::seen::{Hold, summary_numbers, text};

/// Whether the full record has each of the item's members, with the same value.
fn is_part_of(item: &Value, record: &Value) -> bool {
    match item.as_object() {
        Some(members) => members.iter().all(|(name, value)| is_part_of(value, &record[name])),
        None => item == record,
    }
}

/// Each list is the customer's own records, newest first.
pub fn judge_lists(AtRest { records, lists, .. }: &AtRest) {
    for (kind, items) in lists {
        let own: Vec<_> =
            records.iter().filter(|it| it["type"] == *kind).map(|it| &it["data"]).collect();
        assert_eq!(items.len(), own.len(), "the list of {kind}: {items:?} against {own:?}");
        for record in own {
            assert!(
                items.iter().any(|item| is_part_of(item, record)),
                "{record} is not in {items:?}"
            );
        }
        assert!(items.is_sorted_by(|a, b| a["created_at"].as_str() >= b["created_at"].as_str()));
    }
}

impl Model<'_> {
    pub fn judge_audit(&self) {
        let count = |action: &str, subject: &Value| {
            self.rest
                .audit
                .iter()
                .filter(|it| it["action"] == action && it["subject"] == *subject)
                .count()
        };
        let erasures =
            self.seen.stops.iter().filter(|(_, call)| call.body["erased"] == true).count();
        assert!(count("customer.erased", &Value::Null) >= erasures, "an erasure has no entry");
        // An erasure also takes the subject off an entry that is made while it is under way.
        if self.follows_any_erasure(&self.at_rest()).is_possible() {
            return;
        }
        for it in self.exported("relationship") {
            let entries = count("relationship.revoked", &it["relationship_id"]);
            assert_eq!(entries, usize::from(it["state"] == "revoked"), "the audit of {it}");
        }
        for it in self.exported("consent").filter(|it| it["delegation_id"].is_string()) {
            assert_ne!(count("consent.decided", &it["delegation_id"]), 0, "the audit of {it}");
        }
    }

    pub fn judge_batches(&self) {
        for ((id, numbers), (batch, items)) in self.seen.batches.iter().zip(&self.rest.batches) {
            assert_eq!(batch["counts"]["pending"], 0, "a batch never ended: {batch}");
            assert!(self.event("batch.finished", "batch_id", &id.as_str().into()).is_some());
            let accepted = items.iter().filter(|item| item["state"] == "accepted").count();
            assert_eq!(batch["counts"]["accepted"], accepted);
            for (number, item) in numbers.iter().zip(items) {
                let is_its_record =
                    |it: &&Value| summary_numbers(&it["content"])[0] == *number as u64;
                let records: Vec<_> = self
                    .exported("outbox")
                    .filter(is_its_record)
                    .map(|it| &it["outbox_id"])
                    .collect();
                if self.follows_any_erasure(&self.at_rest()).is_possible() {
                    assert!(records.len() <= 1, "an item was recorded twice: {item}");
                } else {
                    assert_eq!(
                        records,
                        Vec::from_iter(item.get("outbox_id")),
                        "the record of {item}"
                    );
                }
                self.platform
                    .count(&format!("item: {}", text(item.get("error").unwrap_or(&item["state"]))));
            }
        }
    }

    pub fn judge_holds(&self) {
        let is_held = |hold: Hold, at: u64| {
            let calls = |on| {
                self.seen.holds.iter().filter(move |it| (it.0, it.1) == (hold, on)).map(|it| &it.2)
            };
            calls(true).any(|set| {
                let may_be_lifted =
                    calls(false).any(|lift| lift.end() >= set.start && lift.start <= at);
                set.is_ok() && set.end() + 30 * SECOND <= at && !may_be_lifted
            })
        };
        for at in self.seen.attempts.iter().map(|it| it.at) {
            assert!(
                !is_held(Hold::Pause, at) && !is_held(Hold::Block, at),
                "a held attempt at {at}"
            );
        }
        assert!(
            !self.seen.executions.iter().any(|it| is_held(Hold::Pause, it.at)),
            "a paused execution"
        );
    }
}
