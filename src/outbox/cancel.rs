//! The company takes a request back, by cancelling it or by sending another in its place.

use super::entry::{Entry, Failure, Successor};
use super::question::QuestionState;
use super::shapes::AlreadyAnswered;
use crate::audit::AuditAction;
use crate::error::{Code, Result};
use crate::operation::record::Operation;
use crate::relationship::hint::About;
use crate::relationship::record::Relationship;
use crate::seal::IdKind;
use crate::store::Tx;

impl Entry {
    /// Refuses a question that was answered, and a proposal that was accepted.
    fn require_undecided(&self, tx: &Tx) -> Result<()> {
        if let Some(question) = &self.question {
            return question.require_unanswered();
        }
        if tx.get::<Operation>(&self.key)?.is_none_or(|it| it.accepted_under.is_none()) {
            return Ok(());
        }
        let accepted = AlreadyAnswered { decision: "accepted".into(), receipt: None };
        Err(Code::AlreadyAnswered.because("the proposal has been accepted").with_members(&accepted))
    }

    pub(super) fn cancel(&mut self, tx: &mut Tx) -> Result<()> {
        self.require_undecided(tx)?;
        let operation = self.operation(tx)?;
        let was_proposed = operation.as_ref().is_some_and(|it| !it.state().is_final());
        if let Some(mut operation) = operation {
            operation.cancel(tx, "cancelled_by_company")?;
        }
        if self.finished_by().is_none() || was_proposed {
            self.audit(tx, AuditAction::RequestWithdrawn)?;
        }
        if let Some((alert_id, _)) = self.alert_id().zip(self.open_question()) {
            Relationship::load(tx, self.relationship_key())?
                .hint(tx, About::Question { alert_id })?;
        }
        self.withdraw(tx, Failure::Cancelled, QuestionState::Cancelled)
    }

    /// The entry that a send names in `replaces`, if it can still be replaced.
    pub(super) fn replaceable(
        tx: &Tx,
        relationship: &Relationship,
        outbox_id: &str,
    ) -> Result<Self> {
        let place = tx.company.secrets.sealer.locate(IdKind::Outbox, outbox_id);
        let entry = place.map(|place| tx.get::<Self>(&place.key)).transpose()?.flatten();
        let entry = entry.filter(|it| it.id == outbox_id && it.claims.rel == relationship.id);
        let entry = entry.ok_or_else(|| {
            Code::OutboxNotFound.because("replaces: this relationship has no such request")
        })?;
        entry.require_undecided(tx)?;
        Ok(entry)
    }

    pub(super) fn give_way_to(mut self, tx: &mut Tx, successor: &Self) -> Result<()> {
        self.expire_question_if_due(tx)?;
        self.replaced_by =
            Some(Successor { outbox_id: successor.id.clone(), jti: successor.claims.jti.clone() });
        self.cancel(tx)
    }
}
