//! The company's system, with one order in it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::company::CUSTOMER;
use crate::platform::{Outgoing, Platform};
use crate::seen::{Execution, Seen, text, time};

#[derive(Default)]
pub struct Backend {
    quotes: u64,
    day: u64,
    /// The operations that it says it applied.
    claimed: BTreeSet<String>,
}

pub fn note_start(seen: &mut Seen, at: u64, body: &Value) {
    if body["type"] == "operation.execute" {
        let operation_id = text(&body["data"]["operation_id"]).into();
        let day = body["data"]["terms"]["day"].as_u64().unwrap();
        seen.executions.push(Execution { at, operation_id, day });
    }
}

impl Backend {
    pub fn answer(
        &mut self,
        seen: &mut Seen,
        platform: &Platform,
        post: &Outgoing,
    ) -> (u16, Value) {
        if platform.fails(16) {
            return (platform.dice.pick(&[429, 500, 503]), json!({}));
        }
        let data = &post.body["data"];
        let answer = match text(&post.body["type"]) {
            "resource.describe" => json!({"description": "The order"}),
            "customers.find" => json!({"customer_ids": [CUSTOMER]}),
            "code.send" => {
                seen.one_time_code = Some(text(&data["code"]).into());
                json!({})
            }
            "operation.quote" => self.quote(seen, platform, data),
            "operation.execute" => self.execute(seen, platform, data),
            "operation.read_back" => {
                let is_claimed = self.claimed.contains(text(&data["operation_id"]));
                let execution = if is_claimed { "applied" } else { "not_applied" };
                json!({"observed": {"day": self.day}, "execution": execution})
            }
            _ => take_event(seen, post),
        };
        (200, answer)
    }

    fn quote(&mut self, seen: &mut Seen, platform: &Platform, data: &Value) -> Value {
        self.quotes += 1;
        let (day, needs_review) = (self.quotes, platform.dice.one_in(4));
        if needs_review {
            seen.days_needing_review.insert(day);
        }
        let summary = format!("{} {day}", data["parameters"]["request"].as_u64().unwrap_or(0));
        json!({"summary": summary, "terms": {"day": day}, "review_required": needs_review})
    }

    fn execute(&mut self, seen: &mut Seen, platform: &Platform, data: &Value) -> Value {
        if platform.now() >= time(&data["not_after"]) || platform.fails(20) {
            return json!({"status": "refused", "reason": "precondition_failed"});
        }
        let id = text(&data["operation_id"]);
        self.claimed.insert(id.into());
        // O7: a backend can say that it applied what it did not.
        if !platform.fails(12) {
            seen.applied.insert(id.into());
            self.day = data["terms"]["day"].as_u64().unwrap();
        }
        json!({"status": "applied"})
    }
}

fn take_event(seen: &mut Seen, Outgoing { webhook_id, body, .. }: &Outgoing) -> Value {
    let first = seen.events.entry(webhook_id.clone().unwrap()).or_insert_with(|| body.clone());
    assert_eq!(first, body, "one event with two bodies");
    if body["type"] == "relationship.created" {
        seen.note_company_view(&body["data"]);
    }
    json!({})
}
