//! The calls that await a signature or the backend between their transactions.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use vxp_relationship::batch::create::CreateBatch;
use vxp_relationship::batch::shapes::BatchView;
use vxp_relationship::error::Result;
use vxp_relationship::negotiation::proposal::{Accept, Accepted, Counter, Countered};
use vxp_relationship::operation::StatusAndBody;
use vxp_relationship::operation::execute::Progress;
use vxp_relationship::operation::proof::{Proof, ReadProof, StoreStatements};
use vxp_relationship::operation::shapes::CompanyOperation;
use vxp_relationship::operation::staff::{ReadOperation, RequireSucceeded, Review, Settle};
use vxp_relationship::outbox::reply::{RecordReply, Reply};
use vxp_relationship::proof::issue::{ToSign, keys_of};

use super::{Json, Object, Steps};

impl Steps for Reply {
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let receipt = object.edge.sign(&object.run(&self)?).await?;
        object.run(RecordReply { reply: self, receipt })
    }
}

impl Steps for Accept {
    type Output = StatusAndBody;

    async fn run_in(self, object: &Object) -> Result<StatusAndBody> {
        let _connection = object.connect_for_operation().await?;
        object.edge.load_controls().await;
        let (accepted, warning) = object.run_with(|tx| self.run_with_warning(tx))?;
        if let Some(fields) = warning {
            object.edge.log().warn("terms_without_total", fields);
        }
        match accepted {
            Accepted::Answered(answer) => Ok(answer),
            Accepted::Execute(step) => {
                let progress = Progress(step.key.clone());
                object.operate(step).await?;
                object.run(progress)
            }
        }
    }
}

impl Steps for Counter {
    type Output = StatusAndBody;

    async fn run_in(mut self, object: &Object) -> Result<StatusAndBody> {
        loop {
            match object.run(self.clone())? {
                Countered::Answered(answer) => return Ok(answer),
                Countered::Ask(call) => self.quoted = Some(object.ask_backend(call).await?),
            }
        }
    }
}

impl Steps for Review {
    type Output = Json<CompanyOperation>;

    async fn run_in(self, object: &Object) -> Result<Self::Output> {
        let _connection = object.connect_for_operation().await?;
        object.edge.load_controls().await;
        let read = ReadOperation(self.key.clone());
        if let Some(execution) = object.run(self)? {
            object.operate(execution).await?;
        }
        object.run_shaped(read)
    }
}

impl Steps for Settle {
    type Output = Json<CompanyOperation>;

    async fn run_in(self, object: &Object) -> Result<Self::Output> {
        let _connection = object.connect_for_operation().await?;
        let key = self.key.clone();
        if let Some(read_back) = object.run(self)? {
            object.operate(read_back).await?;
            object.run(RequireSucceeded(key.clone()))?;
        }
        object.run_shaped(ReadOperation(key))
    }
}

impl Steps for ReadProof {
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
                    object
                        .edge
                        .sign_with(keys_of(&object.edge.company.secrets, role), &statement)
                        .await?,
                );
            }
            object.run(StoreStatements { key: self.key.clone(), from, statements: signed })?;
        }
    }
}

/// [`CreateBatch`], once it is known whether there is a pause.
#[derive(Serialize, Deserialize)]
pub struct StartBatch(pub CreateBatch);

impl Steps for StartBatch {
    type Output = Json<BatchView>;

    async fn run_in(self, object: &Object) -> Result<Self::Output> {
        object.edge.load_controls().await;
        object.run_shaped(self.0)
    }
}
