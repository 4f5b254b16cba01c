//! A company's system with one order, and the steps that a host takes around an operation.

use serde_json::{Value, json};

use crate::backend::BackendCall;
use crate::error::Result;
use crate::negotiation::proposal::{Accept, Accepted, Approval, ApprovedBy, Proposal};
use crate::oauth::token::{Grant, Holder};
use crate::operation::execute::{FinishStep, Step};
use crate::operation::quote::Quote;
use crate::operation::staff::ReadOperation;
use crate::outbox::delivery::Attempt;
use crate::outbox::initiate::Initiated;
use crate::seal::Place;
use crate::testing::PROPOSAL;
use crate::tests::world::{World, party};

#[derive(Default)]
pub struct Backend {
    pub date: Value,
    pub version: u64,
    pub review_required: bool,
    /// The operation of every call to execute, and of those that took effect.
    pub executions: Vec<Value>,
    pub applied: Vec<Value>,
}

impl Backend {
    pub fn answer(&mut self, BackendCall { kind, data }: &BackendCall) -> Value {
        let id = &data["operation_id"];
        match kind.as_str() {
            "operation.quote" => json!({
                "summary": "Another day", "terms": data["parameters"],
                "precondition": self.version, "review_required": self.review_required,
            }),
            "operation.execute" => {
                self.executions.push(id.clone());
                if data["precondition"] != self.version {
                    return json!({"status": "refused", "reason": "precondition_failed"});
                }
                (self.date, self.version) = (data["terms"]["date"].clone(), self.version + 1);
                self.applied.push(id.clone());
                json!({"status": "applied"})
            }
            _ => {
                let execution = if self.applied.contains(id) { "applied" } else { "not_applied" };
                json!({"observed": {"date": self.date}, "execution": execution})
            }
        }
    }
}

impl World {
    /// The company proposes a date. The output is the operation's key, and the order to sign its message.
    pub fn propose(&mut self, relationship_key: &str, date: &str) -> Result<(String, Attempt)> {
        let idempotency_key = self.transact(|tx| Ok(tx.random()))?;
        let members = json!({"action": PROPOSAL, "parameters": {"date": date}});
        let mut request = self.request(Some(relationship_key), &idempotency_key, members);
        loop {
            match self.run(&request)? {
                Initiated::NeedsQuote(call) => {
                    request.quote = Some(Quote::read(self.backend.answer(&call))?);
                }
                Initiated::Recorded(entry, attempt) => return Ok((entry.key, attempt)),
                Initiated::Repeat(_) => panic!("the key is new"),
            }
        }
    }

    /// Accepts the first revision, with the token of the relationship that it came through. The output
    /// is the order to execute, if this accept gave one.
    pub fn accept(&mut self, key: &str) -> Result<Option<Step>> {
        let place = Place { address: self.address(), key: key.split('.').next().unwrap().into() };
        let holder = Holder { party: party(), grant: Grant::Delegation(place) };
        let proposal = Proposal { key: key.into(), revision: 1, holder };
        let approval = Approval { approved_by: ApprovedBy::User };
        Ok(match self.run(Accept { proposal, approval })? {
            Accepted::Execute(step) => Some(step),
            Accepted::Answered(_) => None,
        })
    }

    /// Reports a call's answer, or its loss. The output is the step that follows at once.
    pub fn finish_step(&mut self, step: Step, answer: Option<Value>) -> Option<Step> {
        self.run(FinishStep { key: step.key, purpose: step.purpose, answer }).unwrap()
    }

    /// Takes the step and those that follow it, with nothing lost.
    pub fn operate(&mut self, first: Step) {
        let mut next = Some(first);
        while let Some(step) = next {
            let answer = self.backend.answer(&step.call);
            next = self.finish_step(step, Some(answer));
        }
    }

    /// As the company reads it.
    pub fn operation(&mut self, key: &str) -> Value {
        self.run(ReadOperation(key.into())).unwrap()
    }
}
