//! What conversations hold at rest (R14 to R16), and that an erasure reaches them.

use serde_json::Value;

use super::Model;
use crate::moves::poppy::{payloads, words_of};
use crate::seen::{GrantKind, text};

impl Model<'_> {
    /// The company's payloads of one type.
    fn said(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.exported("conversation_event").flat_map(payloads).filter(move |it| it["type"] == kind)
    }

    pub fn is_in_conversation(&self, record: &Value) -> bool {
        let alert_id = &record["content"]["alert_id"];
        self.said("company_request").any(|request| request["alert_id"] == *alert_id)
    }

    pub fn judge_conversations(&self) {
        for kind in ["relationship_agreement", "company_request", "reply_receipt", "reply_error"] {
            self.said(kind).for_each(|_| self.platform.count(&format!("poppy: {kind}")));
        }
        for request in self.said("company_request") {
            let copies =
                self.said("company_request").filter(|it| it["alert_id"] == request["alert_id"]);
            assert_eq!(copies.count(), 1, "a request is in the conversation twice");
            let agreements = self.said("relationship_agreement");
            let agreements =
                agreements.filter(|it| it["relationship_id"] == request["relationship_id"]);
            assert_eq!(agreements.count(), 1, "R14: the agreements beside a request");
        }
        for receipt in self.said("reply_receipt") {
            let question = self.question(text(&receipt["alert_id"]));
            let is_recorded = question.is_none_or(|it| it["receipt"] == receipt["receipt"]);
            assert!(is_recorded, "a receipt for an answer that did not count");
        }
        for alert_id in self.seen.spoken_answers.iter().filter(|it| self.question(it).is_some()) {
            let mut replies = self.said("reply_receipt").chain(self.said("reply_error"));
            let is_replied_to = replies.any(|reply| reply["alert_id"] == *alert_id);
            assert!(is_replied_to || self.may_have_signed_out(), "an answer got no reply");
        }
        for sign_in in self.sign_ins().filter(|it| self.is_erased(*it, &self.at_rest()).is_sure()) {
            assert!(
                !self.platform.stores(&words_of(sign_in)),
                "a conversation outlived an erasure"
            );
        }
    }

    fn question(&self, alert_id: &str) -> Option<&Value> {
        let record = self.exported("outbox").find(|it| it["content"]["alert_id"] == alert_id);
        record.map(|record| &record["question"])
    }

    fn sign_ins(&self) -> impl Iterator<Item = usize> {
        (0..self.seen.grants.len()).filter(|it| self.seen.grants[*it].kind == GrantKind::SignIn)
    }

    fn may_have_signed_out(&self) -> bool {
        self.sign_ins().any(|it| self.is_delegation_stopped(it, &self.at_rest()).is_possible())
    }
}
