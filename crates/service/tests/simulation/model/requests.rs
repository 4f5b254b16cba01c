//! Invariants 1 to 4 for the company's requests: their limits, their deliveries and their answers.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Model;
use super::truth::{Checks, Truth, allows, require};
use crate::company::{OPTIONS, QUESTION};
use crate::platform::{DAY, HOUR, SECOND};
use crate::seen::{
    Attempt, Call, GrantKind, OK, Reply, Request, Stop, summary_numbers, text, time,
};

const REPEAT: &str = "repeat";

/// Outbox records by their id.
type Records<'a> = BTreeMap<&'a str, &'a Value>;

fn is_message_of(claims: &Value, record: &Value) -> bool {
    claims["rel"] == record["relationship_id"] && claims["content"] == record["content"]
}

impl Model<'_> {
    pub fn judge_requests(&self) {
        let acknowledged =
            self.seen.sends.iter().filter(|(_, it)| it.is_ok()).map(|(_, it)| &it.body);
        let records = acknowledged.chain(self.exported("outbox"));
        let records: Records = records.map(|it| (text(&it["outbox_id"]), it)).collect();
        self.seen.sends.iter().for_each(|(number, call)| self.judge_send(&records, *number, call));
        records.values().for_each(|record| self.judge_record(&records, record));
        self.seen.attempts.iter().for_each(|attempt| self.judge_attempt(&records, attempt));
        self.seen.replies.iter().for_each(|reply| self.judge_reply(reply));
        self.seen.cancellations.iter().for_each(|(it, call)| self.judge_cancellation(it, call));
    }

    fn request_of(&self, record: &Value) -> (usize, Request) {
        let number = summary_numbers(&record["content"])[0] as usize;
        (number, self.seen.requests[number])
    }

    fn may_erase_between(&self, start: u64, end: u64) -> bool {
        let mut erasures = self.seen.stops.iter().filter(|(stop, _)| *stop == Stop::Erasure);
        erasures.any(|(_, it)| !it.is_refused() && it.start <= end && it.end() >= start)
    }

    /// Whether the call's key was in use: by another request, and by its own.
    fn key_checks(&self, number: usize, call: &Call) -> Checks {
        let key = self.seen.requests[number].idempotency_key;
        let was_used = |by_itself: bool| {
            let sends = self.seen.sends.iter().filter(|(other, _)| {
                self.seen.requests[*other].idempotency_key == key && (*other == number) == by_itself
            });
            Truth::any(sends.map(|(_, other)| match call.follows_any([other]) {
                it if self.may_erase_between(other.start, call.end()) => it.at_most_maybe(),
                it => it,
            }))
        };
        vec![("idempotency_key_reused", was_used(false)), (REPEAT, was_used(true))]
    }

    /// R6.
    fn gate(&self, records: &Records, grant: usize, request: Request, call: &Call) -> Checks {
        let choice = &self.seen.grants[grant].choice;
        let charges = records.values().filter(|record| {
            self.seen.grant_of(&record["relationship_id"]) == Some(grant)
                && record["outbox_id"] != call.body["outbox_id"]
        });
        let charges: Vec<_> = charges.map(|record| time(&record["created_at"])).collect();
        let sure = charges.iter().filter(|at| **at < call.start && call.end() < *at + DAY).count();
        let possible = charges.iter().filter(|at| **at <= call.end() && call.start < *at + DAY);
        let may_be_full = possible.count() >= choice.max_per_day || self.may_be_erased(Some(grant));
        let mut checks = self.lapses(Some(grant), call);
        checks.extend([
            ("action_not_authorized", (!choice.actions.contains(&request.action)).into()),
            ("relationship_limit_exceeded", Truth::new(sure >= choice.max_per_day, may_be_full)),
            ("target_not_found", (!request.is_own_target).into()),
        ]);
        checks
    }

    fn judge_send(&self, records: &Records, number: usize, call: &Call) {
        if call.is_lost() {
            return;
        }
        let (request, key_checks) = (self.seen.requests[number], self.key_checks(number, call));
        let outcome = if call.status == 200 { REPEAT } else { &call.outcome };
        if call.is_ok() {
            assert_eq!(self.request_of(&call.body).0, number, "the record of another request");
        }
        if [REPEAT, "idempotency_key_reused"].contains(&outcome) {
            return assert!(allows(&key_checks, outcome), "{call:?} with {key_checks:?}");
        }
        assert!(allows(&key_checks, OK), "a used key was taken for new: {call:?}");

        let used = self.seen.grant_of(&call.body["relationship_id"]);
        assert!(!call.is_ok() || request.grant.is_none_or(|named| used == Some(named)));
        if let Some(grant) = request.grant.or(used) {
            require("R6", &self.gate(records, grant, request, call), call);
        }
        if request.grant.is_none() {
            self.judge_choice_of_relationship(records, request, used, call);
        }
    }

    /// A request to the customer takes the newest relationship in force that has its action.
    fn judge_choice_of_relationship(
        &self,
        records: &Records,
        request: Request,
        used: Option<usize>,
        call: &Call,
    ) {
        let grants = &self.seen.grants;
        let with_contact = || (0..grants.len()).filter(|it| grants[*it].kind != GrantKind::SignIn);
        let surely_fits = |grant: &usize| {
            call.follows_any(self.starts(*grant)).is_sure()
                && !self.has_lapsed(Some(*grant), call).is_possible()
                && grants[*grant].relationship.is_some()
                && grants[*grant].choice.actions.contains(&request.action)
        };
        let decisions = |grant: usize| grants[grant].decisions.iter().filter(|it| !it.is_refused());
        let is_passed_over = |grant: usize| {
            with_contact().filter(surely_fits).any(|newer| {
                decisions(newer).all(|new| decisions(grant).all(|old| old.end() < new.start))
            })
        };
        if call.is_ok() {
            return assert!(!used.is_some_and(is_passed_over), "an older relationship: {call:?}");
        }
        let refuses_so = |grant| allows(&self.gate(records, grant, request, call), &call.outcome);
        let is_explained = !with_contact().any(|it| surely_fits(&it))
            || with_contact().any(|grant| !is_passed_over(grant) && refuses_so(grant));
        assert!(is_explained, "R6: {call:?}");
    }

    fn judge_record(&self, records: &Records, record: &Value) {
        let (number, request) = self.request_of(record);
        let (created, id) = (time(&record["created_at"]), &record["relationship_id"]);
        let grant = self.seen.grant_of(id);
        let made_it = |(sent, call): &(usize, Call)| {
            *sent == number && !call.is_refused() && (call.start..=call.end()).contains(&created)
        };
        assert!(self.seen.sends.iter().any(made_it), "no call made {record}");
        assert!(!self.has_lapsed(grant, &Call::at(created)).is_sure(), "no authority for {record}");

        let earlier = records.values().filter(|it| time(&it["created_at"]) <= created);
        let same_key = earlier.clone().filter(|it| {
            self.request_of(it).1.idempotency_key == request.idempotency_key
                && !self.may_erase_between(time(&it["created_at"]), created)
        });
        assert!(same_key.count() <= 1, "one idempotency key made two records");
        if let Some(grant) = grant {
            let charged = earlier.filter(|it| {
                it["relationship_id"] == *id && created < time(&it["created_at"]) + DAY
            });
            let choice = &self.seen.grants[grant].choice;
            assert!(charged.count() <= choice.max_per_day, "the daily limit was passed");
            assert!(request.is_own_target && choice.actions.contains(&request.action), "R6");
            if request.action == QUESTION {
                let end = (created + request.expires_in_seconds * SECOND).min(self.ends_at(grant));
                assert_eq!(time(&record["content"]["expires_at"]), end, "a question's end");
            }
        }
        match self.find_exported("outbox", "outbox_id", &record["outbox_id"]) {
            Some(record) => self.judge_record_at_rest(record),
            None => assert!(self.may_be_erased(grant), "an acknowledged request is lost: {record}"),
        }
    }

    /// Invariant 2.
    fn judge_record_at_rest(&self, record: &Value) {
        let delivery = text(&record["delivery"]);
        match delivery {
            "entregado" => {
                let has_arrived = self.seen.inbox.iter().any(|it| is_message_of(it, record));
                assert!(has_arrived || self.is_in_conversation(record), "never arrived: {record}");
            }
            "fallido" => assert!(record["failure"]["code"].is_string(), "failed without a reason"),
            _ => panic!("a delivery is left unfinished: {record}"),
        }
        self.platform.count(&format!("delivery: {delivery}"));
        self.owed_event("delivery.failed", "outbox_id", record, delivery == "fallido");

        let (question, is_question) = (&record["question"], record["action"] == QUESTION);
        let Some(ended) = self.owed_event("question.ended", "outbox_id", record, is_question)
        else {
            return;
        };
        assert_eq!(ended["question"], *question, "a question changed after it had ended");
        assert_ne!(question["state"], "open");
        self.platform.count(&format!("question: {}", text(&question["state"])));
        let replies = || self.replies_to(&record["content"]);
        for Reply { call, decision, .. } in replies().filter(|it| it.call.is_ok()) {
            assert_eq!(question["decision"], *decision, "an acknowledged answer is lost");
            assert_eq!(question["receipt"], call.body["receipt"], "a second receipt");
        }
        let gave_it = |reply: &Reply| {
            !reply.call.is_refused()
                && question["decision"] == reply.decision
                && allows(&self.reply_checks(reply), OK)
        };
        assert_eq!(question["state"] == "answered", replies().any(gave_it), "R17: {record}");
    }

    /// Invariant 3, and R7's one message.
    fn judge_attempt(&self, records: &Records, Attempt { at, jws, claims }: &Attempt) {
        let (start, content) = (Call::at(*at), &claims["content"]);
        let grant = self.seen.grant_of(&claims["rel"]);
        assert!(!self.has_lapsed(grant, &start).is_sure(), "an attempt without authority at {at}");
        assert!(!self.is_cancelled(content, &start).is_sure(), "an attempt after a cancellation");
        let message_end = claims["iat"].as_u64().unwrap() * SECOND + HOUR;
        let end = content.get("expires_at").map_or(message_end, |it| time(it).min(message_end));
        assert!(*at < end, "an attempt after the message or its question ended");
        let mut same = self.seen.attempts.iter().filter(|it| it.claims["content"] == *content);
        let has_other_bytes = same.any(|it| it.claims["rel"] == claims["rel"] && it.jws != *jws);
        assert!(!has_other_bytes, "a retry with other bytes");
        assert!(!self.is_answered(content, &start).is_sure(), "an attempt after the answer");

        let Some(record) = records.values().find(|it| is_message_of(claims, it)) else {
            return assert!(self.may_be_erased(grant), "a message with no record");
        };
        let attempts = record["attempts"].as_array().unwrap();
        let mut earlier = attempts.iter().filter(|it| time(&it["at"]) < *at);
        assert!(!earlier.any(|it| it["http"] == 202), "an attempt after the delivery");
    }

    pub fn is_cancelled(&self, content: &Value, call: &Call) -> Truth {
        let named = self.seen.cancellations.iter().filter(|(it, _)| it["content"] == *content);
        // Two notices can have the same content, if an erasure came between them.
        let is_cancelled = call.follows_any(named.map(|(_, cancellation)| cancellation));
        let is_unique = content.get("alert_id").or(content.get("operation_id")).is_some();
        if is_unique || !self.follows_any_erasure(call).is_possible() {
            return is_cancelled;
        }
        is_cancelled.at_most_maybe()
    }

    fn replies_to(&self, content: &Value) -> impl Iterator<Item = &Reply> {
        self.seen.replies.iter().filter(move |reply| reply.claims["content"] == *content)
    }

    fn is_answered(&self, content: &Value, call: &Call) -> Truth {
        call.follows_any(self.replies_to(content).map(|reply| &reply.call))
    }

    /// R17.
    fn reply_checks(&self, Reply { claims, decision, is_from_stranger, call }: &Reply) -> Checks {
        let (content, grant) = (&claims["content"], self.seen.grant_of(&claims["rel"]));
        // A question ends with its delivery, though the agent may have it after all.
        let record = self.exported("outbox").find(|it| is_message_of(claims, it));
        let may_have_failed = record.is_none_or(|it| it["question"]["state"] == "undeliverable");
        let is_over = Truth::any([
            call.reaches(time(&content["expires_at"])),
            self.is_cancelled(content, call),
            Truth::new(false, may_have_failed),
        ]);
        let is_stopped = grant.map_or(Truth::Maybe, |it| self.is_delegation_stopped(it, call));
        let mut checks = vec![
            ("invalid_token", is_stopped.at_most_maybe()),
            ("relationship_not_found", (*is_from_stranger).into()),
        ];
        checks.extend(self.lapses(grant, call));
        checks.extend([
            ("already_answered", self.is_answered(content, call)),
            ("alert_expired", is_over),
            ("option_not_allowed", (!OPTIONS.contains(decision)).into()),
        ]);
        checks
    }

    fn judge_reply(&self, reply: &Reply) {
        require("R17", &self.reply_checks(reply), &reply.call);
        let answers = self.replies_to(&reply.claims["content"]).filter(|it| it.call.is_ok());
        assert!(answers.count() <= 1, "a question took two answers");
    }

    fn judge_cancellation(&self, record: &Value, call: &Call) {
        let (content, grant) = (&record["content"], self.seen.grant_of(&record["relationship_id"]));
        let proposals = self.seen.proposals.iter();
        let accepts = proposals.filter(|it| content["operation_id"] == it.operation_id);
        let is_accepted = call.follows_any(accepts.flat_map(|it| &it.accepts).map(|it| &it.call));
        let checks = vec![
            ("outbox_not_found", grant.map_or(Truth::Maybe, |it| self.is_erased(it, call))),
            ("already_answered", self.is_answered(content, call).or(is_accepted)),
        ];
        require("cancelling", &checks, call);
    }
}
