//! Invariant 2: at rest, the records and the backend's events agree with what really happened.

use serde_json::{Value, json};

use crate::outbox::entry::ReadEntry;
use crate::relationship::record::ListRelationships;
use crate::store::PageRequest;
use crate::tests::simulation::history::History;
use crate::tests::simulation::operations::is_final;

struct Events(Vec<Value>);

impl Events {
    /// The data of the one event of this type about `id`. There is one exactly if it `is_owed`.
    fn sole(&self, kind: &str, (member, id): (&str, &str), is_owed: bool) -> Option<&Value> {
        let is_about = |event: &&Value| event["type"] == kind && event["data"][member] == id;
        let mut found = self.0.iter().filter(is_about).map(|event| &event["data"]);
        assert_eq!(found.clone().count(), usize::from(is_owed), "events of type {kind}");
        found.next()
    }
}

impl History<'_> {
    pub fn audit(&mut self) {
        // Taken before anything is read, since reading also ends what is overdue.
        let bodies = self.backend.events.values();
        let events = Events(bodies.map(|body| serde_json::from_str(body).unwrap()).collect());
        self.audit_relationships(&events);
        (0..self.model.requests.len()).for_each(|index| self.audit_request(index, &events));
        (0..self.model.offers.len()).for_each(|index| self.audit_operation(index, &events));
    }

    fn audit_relationships(&mut self, events: &Events) {
        let listed = self.run(ListRelationships(PageRequest::default())).unwrap();
        let started = self.model.grants.iter().filter_map(|it| Some((it, it.started.as_ref()?)));
        assert_eq!(listed["relationships"].as_array().unwrap().len(), started.clone().count());
        for (grant, started) in started {
            let about = ("relationship_id", started.relationship_id.as_str());
            events.sole("relationship.created", about, true);
            events.sole("relationship.revoked", about, grant.is_relationship_revoked);
        }
    }

    fn audit_request(&mut self, index: usize, events: &Events) {
        let record = self.run(ReadEntry(self.model.requests[index].key.clone())).unwrap();
        let request = &self.model.requests[index];
        let about = ("outbox_id", request.outbox_id.as_str());
        match record["delivery"].as_str().unwrap() {
            "entregado" => assert!(request.has_arrived, "delivered, and the agent never had it"),
            "fallido" => assert!(record["failure"]["code"].is_string(), "failed without a reason"),
            other => panic!("a delivery is left {other}"),
        }
        events.sole("delivery.failed", about, record["delivery"] == "fallido");
        let question = &record["question"];
        if let Some(ended) = events.sole("question.ended", about, request.question.is_some()) {
            assert_eq!(ended["question"], *question, "a question changed after it had ended");
            assert_ne!(question["state"], "open");
            assert_eq!(question["state"] == "answered", request.answer.is_some());
            assert_eq!(question["decision"], json!(request.answer));
        }
        for outcome in [&record["delivery"], &question["state"]].into_iter().flat_map(Value::as_str)
        {
            self.count(outcome);
        }
    }

    fn audit_operation(&mut self, index: usize, events: &Events) {
        let operation = self.read_operation(index);
        let (offer, state) = (&self.model.offers[index], operation["state"].as_str().unwrap());
        let about = ("operation_id", offer.id.as_str());
        let was_applied = self.backend.applied.contains(&offer.id);
        match state {
            "succeeded" => assert!(was_applied, "succeeded, and the backend never applied it"),
            "failed" if offer.was_written_off => {}
            "failed" | "cancelled" | "expired" => assert!(!was_applied, "applied, yet {state}"),
            "waiting_human" => {}
            _ => panic!("an operation is left {state}"),
        }
        if let Some(finished) = events.sole("operation.finished", about, is_final(&operation)) {
            assert_eq!(finished["state"], state, "an operation changed after it had ended");
        }
        self.count(if operation["reason"] == "not_applied" { "not_applied" } else { state });
    }
}
