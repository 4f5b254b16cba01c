//! The agent answers a closed question (R17). The checks run twice: before the receipt is signed, and
//! again in the transaction that makes the answer count.

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::question::QuestionState;
use super::shapes::{AgentQuestion, Replied};
use crate::agreement::claims::{Claims, Receipt};
use crate::error::{Code, Error, Result};
use crate::jose::{Jws, Unsigned};
use crate::relationship::actor::Actor;
use crate::relationship::gate::require_in_force;
use crate::relationship::record::Relationship;
use crate::seal::{IdKind, Party};
use crate::store::{Shaped, Tx, UseCase};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub alert_id: String,
    pub decision: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reply {
    pub relationship_key: String,
    pub party: Party,
    pub answer: Answer,
}

fn no_question() -> Error {
    Code::AlertNotFound.because("this relationship has no such question")
}

fn asked_under(tx: &Tx, relationship: &Relationship, alert_id: &str) -> Result<Entry> {
    let place = tx.company.secrets.sealer.locate(IdKind::Alert, alert_id);
    let entry = place.map(|place| tx.get::<Entry>(&place.key)).transpose()?.flatten();
    entry.filter(|entry| entry.claims.rel == relationship.id).ok_or_else(no_question)
}

/// The agent reads a question's state. It may do so after the relationship has ended.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct ReadQuestion {
    pub relationship_key: String,
    pub party: Party,
    pub alert_id: String,
}

impl Shaped for ReadQuestion {
    type Shape = AgentQuestion;

    fn shape(self, tx: &mut Tx) -> Result<AgentQuestion> {
        let relationship =
            Relationship::load_for(tx, &self.relationship_key, &Actor::Agent(&self.party))?;
        let mut entry = asked_under(tx, &relationship, &self.alert_id)?;
        entry.expire_question_if_due(tx)?;
        let question = entry.question.ok_or_else(no_question)?;
        Ok(AgentQuestion {
            alert_id: self.alert_id,
            view: question.view(),
            expires_at: question.expires_at.into(),
            replaced_by: entry.replaced_by.map(|successor| successor.jti),
        })
    }
}

impl Reply {
    /// R17's checks, in its order.
    fn check(&self, tx: &Tx) -> Result<Entry> {
        let relationship =
            Relationship::load_for(tx, &self.relationship_key, &Actor::Agent(&self.party))?;
        require_in_force(&relationship, tx.now)?;

        let entry = asked_under(tx, &relationship, &self.answer.alert_id)?;
        let question = entry.question.as_ref().ok_or_else(no_question)?;
        question.require_unanswered()?;
        if question.state != QuestionState::Open || tx.now >= question.expires_at {
            return Err(Code::AlertExpired.because("the question has expired or was withdrawn"));
        }
        if !question.options.contains(&self.answer.decision) {
            let refusal =
                Code::OptionNotAllowed.because("the decision is not one of the question's options");
            return Err(refusal.with("options", question.options.clone()));
        }
        Ok(entry)
    }
}

/// Changes nothing. The output is the receipt to sign for [`RecordReply`].
impl UseCase for &Reply {
    type Output = Unsigned;

    fn run(self, tx: &mut Tx) -> Result<Unsigned> {
        let Entry { claims, target, .. } = self.check(tx)?;
        let receipt = Receipt {
            iss: claims.iss,
            aud: claims.aud,
            sub: claims.sub,
            rel: claims.rel,
            alert: self.answer.alert_id.clone(),
            order_ref: Some(target.id),
            decision: self.answer.decision.clone(),
            answered_at: tx.now.seconds(),
            iat: tx.now.seconds(),
            jti: tx.random(),
        };
        Ok(receipt.unsigned())
    }
}

pub struct RecordReply {
    pub reply: Reply,
    pub receipt: Jws,
}

impl Shaped for RecordReply {
    type Shape = Replied;

    fn shape(self, tx: &mut Tx) -> Result<Replied> {
        let mut entry = self.reply.check(tx)?;
        let Answer { alert_id, decision } = self.reply.answer;
        let response =
            Replied { alert_id, decision: decision.clone(), receipt: self.receipt.clone() };
        if let Some(question) = &mut entry.question {
            (question.decision, question.receipt) = (Some(decision), Some(self.receipt));
            question.answered_at = Some(tx.now);
        }
        // An agent may answer before it acknowledges, and an answer shows that the message arrived.
        entry.end_delivery(tx, None)?;
        entry.end_question(tx, QuestionState::Answered)?;
        entry.save(tx)?;
        Ok(response)
    }
}
