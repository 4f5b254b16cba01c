//! Whether a proof package holds. Other verifiers give the same code for the same package, so the
//! order of the checks is part of the format: the first failure wins.

mod chain;
mod cross_check;
mod disclosures;
mod keys;
mod log;
mod merkle;
mod reading;
mod statement;
#[cfg(test)]
mod tests;
mod verdict;

use serde_json::Value;

use crate::jose::Verifier;
use crate::verify::{Anchor, Documents};
use chain::Chain;
pub use keys::Signers;
use reading::{Members as _, document, same};
use statement::Statement;
use verdict::require;
pub use verdict::{Failure, Logged, Proven};

const VERSION: &str = "0.1";
const MAX_STATEMENTS: usize = 512;

/// Whom a proof must be from and for, and what it must be about.
pub struct ProofCheck<'a, B> {
    pub backend: &'a B,
    pub anchor: Option<&'a Anchor>,
    pub documents: &'a Documents,
    pub client_id: Option<&'a str>,
    /// JSON: the operation's members, or the native view of its request.
    pub operation: Option<&'a str>,
}

impl<B: Verifier> ProofCheck<'_, B> {
    /// Verifies a package. If the failure names a [`Failure::missing_document`], add that document and
    /// call again.
    pub async fn package(&self, json: &str) -> Result<Proven, Failure> {
        let anchor = self.anchor.ok_or(Failure::of("no_anchor"))?;
        self.documents.require_no_unchecked_anchor(anchor)?;
        let metadata = anchor.metadata(self.documents)?;
        let signers = Signers::discover(&metadata, self.documents)?;
        let company = metadata.issuer.as_str();

        let package = document(json, "the package is not a JSON object")?;
        require_version_and_company(&package, company)?;
        let mut chain = Chain::default();
        for (seq, text) in statements_of(&package)?.iter().enumerate() {
            let statement = Statement::open(self.backend, &signers, text).await;
            statement
                .and_then(|statement| chain.append(statement, company, self.client_id))
                .map_err(|failure| failure.at(seq))?;
        }
        let final_state = chain.final_state().ok_or(Failure::of("no_outcome"))?;
        require(same(package.at("op"), chain.opening().at("op")), "op_mismatch")?;

        let log = log::check(self.backend, &metadata, self.documents, &package, &chain).await?;
        if let Some(operation) = self.operation {
            let operation = document(operation, "the operation is not a JSON object")?;
            cross_check::check(&operation, &chain, company)?;
        }
        // No PACT receipt can be supplied here, so a chain that cites one cannot match it.
        if !chain.opening().at("body").at("pact_proposal_receipt").is_null() {
            return Err(Failure::of("pact_receipt_mismatch").at(0));
        }
        Ok(Proven {
            final_state,
            approval: chain.standing_approval(),
            executed: chain.executed,
            read_back: chain.statements.iter().any(Statement::is_matching_read_back),
            custody: metadata.document.at("vxp_proof").at("custody").clone(),
            company: company.to_owned(),
            from_saved_material: self.documents.is_saved(),
            statements: chain.statements.len(),
            log,
            matches_operation: self.operation.is_some(),
        })
    }
}

/// Checks the version and the company of a package, or of one statement in it.
fn require_version_and_company(object: &Value, company: &str) -> Result<(), Failure> {
    require(object.at("v") == VERSION, "bad_version")?;
    require(object.at("company") == company, "company_mismatch")
}

fn statements_of(package: &Value) -> Result<&[Value], Failure> {
    match package.at("statements") {
        Value::Null => Ok(&[]),
        Value::Array(statements) if statements.len() <= MAX_STATEMENTS => Ok(statements),
        _ => Err(Failure::Malformed("statements is not an array of at most 512")),
    }
}
