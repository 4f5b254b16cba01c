//! The calls that await a signature or the backend between their transactions.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::error::{Error, Result};
use vxp_relationship::operation::Answer;
use vxp_relationship::operation::execute::Progress;
use vxp_relationship::operation::negotiate::{Accept, Accepted, Counter, Countered};
use vxp_relationship::operation::proof::{Proof, ReadProof, StoreStatements};
use vxp_relationship::operation::quote::Quote;
use vxp_relationship::operation::staff::{ReadOperation, RequireSucceeded, Review, Settle};
use vxp_relationship::proof::issue::{ToSign, keys_of};
use vxp_relationship::relationship::initiate::{Initiate, Initiated};
use vxp_relationship::relationship::outbox::ReadEntry;
use vxp_relationship::relationship::reply::{RecordReply, Reply};
use vxp_relationship::wake::Work;

use super::{Call, Object};
use crate::backend;
use crate::deployment::sign_with;

/// The output is the HTTP status and the outbox record.
#[derive(Serialize, Deserialize)]
pub struct SendRequest {
    pub request: Initiate,
    pub respond_async: bool,
}

impl Call for SendRequest {
    const NAME: &'static str = "SendRequest";
    type Output = (u16, Box<RawValue>);

    async fn run_in(mut self, object: &Object) -> Result<Self::Output> {
        let (status, record) = loop {
            match object.run(&self.request)? {
                Initiated::NeedsQuote(call) => {
                    self.request.quote =
                        Some(Quote::read(backend::ask(&object.edge, call).await?)?);
                }
                Initiated::Repeat(record) => break (200, record),
                Initiated::Recorded(entry, attempt) if self.respond_async => {
                    object.start(Work::Deliver(attempt))?;
                    break (202, entry.view());
                }
                Initiated::Recorded(entry, attempt) => {
                    let record = object.deliver(attempt).await?;
                    break (201, record.map_or_else(|| object.run(ReadEntry(entry.key)), Ok)?);
                }
            }
        };
        Ok((status, to_raw_value(&record).map_err(Error::internal)?))
    }
}

impl Call for Reply {
    const NAME: &'static str = "Reply";
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let receipt = object.edge.sign(&object.run(&self)?).await?;
        object.run(RecordReply { reply: self, receipt })
    }
}

impl Call for Accept {
    const NAME: &'static str = "Accept";
    type Output = Answer;

    async fn run_in(self, object: &Object) -> Result<Answer> {
        match object.run(self)? {
            Accepted::Answered(answer) => Ok(answer),
            Accepted::Execute(step) => {
                let progress = Progress(step.key.clone());
                object.operate(step).await?;
                object.run(progress)
            }
        }
    }
}

impl Call for Counter {
    const NAME: &'static str = "Counter";
    type Output = Answer;

    async fn run_in(mut self, object: &Object) -> Result<Answer> {
        loop {
            match object.run(self.clone())? {
                Countered::Answered(answer) => return Ok(answer),
                Countered::Ask(call) => self.quoted = Some(backend::ask(&object.edge, call).await?),
            }
        }
    }
}

impl Call for Review {
    const NAME: &'static str = "Review";
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let read = ReadOperation(self.key.clone());
        if let Some(execution) = object.run(self)? {
            object.operate(execution).await?;
        }
        object.run(read)
    }
}

impl Call for Settle {
    const NAME: &'static str = "Settle";
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let key = self.key.clone();
        if let Some(read_back) = object.run(self)? {
            object.operate(read_back).await?;
            object.run(RequireSucceeded(key.clone()))?;
        }
        object.run(ReadOperation(key))
    }
}

impl Call for ReadProof {
    const NAME: &'static str = "ReadProof";
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        loop {
            let ToSign { from, statements } = match object.run(&self)? {
                Proof::Package(package) => return Ok(package),
                Proof::Sign(to_sign) => to_sign,
            };
            let mut signed = Vec::new();
            for (role, statement) in statements {
                signed.push(
                    sign_with(keys_of(&object.edge.company.secrets, role), &statement).await?,
                );
            }
            object.run(StoreStatements { key: self.key.clone(), from, statements: signed })?;
        }
    }
}
