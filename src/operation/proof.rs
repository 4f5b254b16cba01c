//! Reading an operation's proof, which signs whatever has happened since it was last read.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::record::{Operation, request_not_found};
use super::shapes::ProofPackage;
use super::staff::operation_not_found;
use crate::error::Result;
use crate::jose::Jws;
use crate::oauth::token::Holder;
use crate::proof::issue::ToSign;
use crate::relationship::actor::Actor;
use crate::store::{Tx, UseCase};

#[derive(Serialize, Deserialize)]
pub struct ReadProof {
    pub key: String,
    /// The agent that asks, or `None` for the company.
    pub holder: Option<Holder>,
}

pub enum Proof {
    Package(Value),
    /// Sign these statements, run [`StoreStatements`], and read again.
    Sign(ToSign),
}

impl UseCase for &ReadProof {
    type Output = Proof;

    fn run(self, tx: &mut Tx) -> Result<Proof> {
        let operation = match Actor::from_call(self.holder.as_ref()) {
            Actor::Agent(holder) => {
                Operation::readable_by(tx, &self.key, holder)?.ok_or_else(request_not_found)?
            }
            Actor::Company | Actor::Person => {
                Operation::find(tx, &self.key)?.ok_or_else(operation_not_found)?
            }
        };
        let to_sign = operation.chain.unsigned(tx.company, &operation.id, &operation.party)?;
        if !to_sign.statements.is_empty() {
            return Ok(Proof::Sign(to_sign));
        }
        let company = operation.chain.issuer_or_present(&tx.company.config);
        let statements = operation.chain.statements();
        let package = ProofPackage { v: "0.1", company, op: operation.id.clone(), statements };
        Ok(Proof::Package(json!(package)))
    }
}

pub struct StoreStatements {
    pub key: String,
    pub from: usize,
    pub statements: Vec<Jws>,
}

impl UseCase for StoreStatements {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let mut operation = Operation::find(tx, &self.key)?.ok_or_else(operation_not_found)?;
        if operation.chain.add_signed(self.from, self.statements) {
            operation.save(tx)
        } else {
            Ok(())
        }
    }
}
