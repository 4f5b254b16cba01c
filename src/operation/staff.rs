//! What the company's staff read and decide: a required review (O5), and an unverified execution (O7).

use crate::audit::AuditAction;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::execute::Step;
use super::record::{Operation, OperationKey, Unsettled};
use super::shapes::{CompanyOperation, NotWaiting, OperationPage, ReadBackMismatch};
use super::state::State;
use crate::error::{Code, Error, Result, parse_body, require_text};
use crate::proof::Kind;
use crate::proof::issue::Fact;
use crate::store::{PageRequest, Shaped, Tx, UseCase};

pub fn operation_not_found() -> Error {
    Code::OperationNotFound.because("there is no such operation")
}

fn load(tx: &mut Tx, key: &str) -> Result<Operation> {
    Operation::find(tx, key)?.ok_or_else(operation_not_found)
}

fn not_waiting(operation: &Operation, step: &str) -> Error {
    Code::NotWaiting
        .because(format!("the operation does not wait for {step}"))
        .with_members(&NotWaiting { state: operation.state() })
}

#[derive(Serialize, Deserialize)]
pub struct ReadOperation(pub OperationKey);

impl Shaped for ReadOperation {
    type Shape = CompanyOperation;

    fn shape(self, tx: &mut Tx) -> Result<CompanyOperation> {
        Ok(load(tx, &self.0)?.for_company(&tx.company.config))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListUnsettled(pub PageRequest);

impl Shaped for ListUnsettled {
    type Shape = OperationPage;

    fn shape(self, tx: &mut Tx) -> Result<OperationPage> {
        let page = tx.page::<Unsettled>("", &self.0)?;
        let views = page.records.into_iter().map(|Unsettled(key)| ReadOperation(key).shape(tx));
        Ok(OperationPage { operations: views.collect::<Result<_>>()?, next: page.next })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Approved,
    Denied,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Review"))]
#[serde(deny_unknown_fields)]
pub struct ReviewBody {
    decision: Verdict,
    /// The digest of the terms that the reviewer saw.
    terms_digest: String,
    /// The reviewer's job title. It goes into the proof, so it must not be a name.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = 100)))]
    role: String,
}

impl ReviewBody {
    pub fn parse(body: &[u8]) -> Result<Self> {
        parse_body::<Self>(body)?.checked()
    }

    #[doc(hidden)]
    pub fn checked(self) -> Result<Self> {
        require_text("role", &self.role, 100)?;
        Ok(self)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Review {
    pub key: String,
    pub body: ReviewBody,
}

impl UseCase for Review {
    type Output = Option<Step>;

    fn run(self, tx: &mut Tx) -> Result<Option<Step>> {
        let (mut operation, body) = (load(tx, &self.key)?, self.body);
        if operation.state() != State::WaitingHuman || operation.sent.is_some() {
            return Err(not_waiting(&operation, "a review"));
        }
        if body.terms_digest != operation.revision.digest {
            return Err(
                Code::TermsChanged.because("O5: terms_digest is not that of the accepted terms")
            );
        }
        let review =
            operation.revision.reference(json!({"decision": body.decision, "role": body.role}));
        operation.chain.push(Fact::new(Kind::CompanyReview, tx.now, review));
        match body.decision {
            Verdict::Approved => {
                operation.audit(tx, AuditAction::OperationReviewed, "approved")?;
                operation.begin_execution(tx)
            }
            Verdict::Denied => {
                operation.audit(tx, AuditAction::OperationReviewed, "denied")?;
                operation.end(tx, State::Failed, "review_denied")?;
                Ok(None)
            }
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
enum Settlement {
    Succeeded,
    Failed,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Settlement"))]
#[serde(deny_unknown_fields)]
pub struct SettleBody {
    outcome: Settlement,
}

#[derive(Serialize, Deserialize)]
pub struct Settle {
    pub key: String,
    pub body: SettleBody,
}

impl UseCase for Settle {
    /// Staff cannot declare success. Only this read-back can, and [`RequireSucceeded`] then checks that
    /// it did.
    type Output = Option<Step>;

    fn run(self, tx: &mut Tx) -> Result<Option<Step>> {
        let mut operation = load(tx, &self.key)?;
        if operation.state() != State::WaitingHuman || operation.sent.is_none() {
            return Err(not_waiting(&operation, "settlement"));
        }
        match self.body.outcome {
            Settlement::Succeeded => operation.begin_read_back(tx).map(Some),
            Settlement::Failed => {
                operation.audit(tx, AuditAction::OperationSettled, "failed")?;
                operation.end(tx, State::Failed, "settled_by_staff")?;
                Ok(None)
            }
        }
    }
}

pub struct RequireSucceeded(pub OperationKey);

impl UseCase for RequireSucceeded {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let operation = load(tx, &self.0)?;
        if operation.state() == State::Succeeded {
            return Ok(());
        }
        let refusal =
            Code::ReadBackMismatch.because("O7: the backend did not read back the accepted terms");
        Err(refusal.with_members(&ReadBackMismatch { observed: operation.observed }))
    }
}
