//! A closed question (R17): open, then exactly one final state with one event.

use serde::{Deserialize, Serialize};

use super::entry::{Delivery, Entry, Failure};
use super::shapes::{AlreadyAnswered, QuestionContent, QuestionEnded, QuestionView};
use crate::backend::events::emit;
use crate::clock::Instant;
use crate::company::Company;
use crate::config::{Action, path};
use crate::error::{Code, Result};
use crate::jose::Jws;
use crate::relationship::record::{Relationship, State};
use crate::seal::{Address, IdKind};
use crate::store::{Job, Tx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum QuestionState {
    Open,
    Answered,
    Expired,
    Cancelled,
    Revoked,
    Undeliverable,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub state: QuestionState,
    /// The options as they were when the question was asked.
    pub options: Vec<String>,
    pub expires_at: Instant,
    pub decision: Option<String>,
    pub(crate) receipt: Option<Jws>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answered_at: Option<Instant>,
}

impl Question {
    pub(super) fn open(
        tx: &mut Tx,
        key: &str,
        action: &Action,
        expires_at: Instant,
    ) -> Result<Self> {
        tx.schedule(Job::ExpireQuestion(key.into()), expires_at)?;
        let options = action.options.iter().map(|option| option.id.clone()).collect();
        Ok(Self {
            state: QuestionState::Open,
            options,
            expires_at,
            decision: None,
            receipt: None,
            answered_at: None,
        })
    }

    /// The question's members of the signed `content`.
    pub(super) fn content(
        &self,
        company: &Company,
        address: &Address,
        key: &str,
        relationship: &Relationship,
    ) -> Result<QuestionContent> {
        let reply_url = format!(
            "{}/relationships/{}/replies",
            company.config.url(path::ENDPOINT),
            relationship.id
        );
        Ok(QuestionContent {
            alert_id: company.secrets.sealer.id(IdKind::Alert, address, key)?,
            options: self.options.clone(),
            reply_url,
            expires_at: self.expires_at.into(),
        })
    }

    /// Refuses a question that has been answered. The refusal carries the receipt, for an agent that
    /// lost the first response.
    pub(super) fn require_unanswered(&self) -> Result<()> {
        match &self.decision {
            Some(decision) => {
                Err(Code::AlreadyAnswered.because("the question has been answered").with_members(
                    &AlreadyAnswered { decision: decision.clone(), receipt: self.receipt.clone() },
                ))
            }
            None => Ok(()),
        }
    }

    pub(super) fn view(&self) -> QuestionView {
        QuestionView {
            state: self.state,
            decision: self.decision.clone(),
            receipt: self.receipt.clone(),
        }
    }
}

impl Entry {
    pub(crate) fn alert_id(&self) -> Option<&str> {
        self.claims.content.get("alert_id")?.as_str()
    }

    pub fn open_question(&self) -> Option<&Question> {
        self.question.as_ref().filter(|question| question.state == QuestionState::Open)
    }

    /// Closes the question. Gives true if it was open, in which case the caller must emit its event.
    pub(super) fn close_question(&mut self, tx: &mut Tx, state: QuestionState) -> Result<bool> {
        let Some(question) = self.question.as_mut().filter(|it| it.state == QuestionState::Open)
        else {
            return Ok(false);
        };
        question.state = state;
        tx.unschedule(Job::ExpireQuestion(self.key.clone()), question.expires_at)?;
        Ok(true)
    }

    pub(super) fn end_question(&mut self, tx: &mut Tx, state: QuestionState) -> Result<()> {
        if self.close_question(tx, state)? {
            emit(tx, &QuestionEnded(self.record()))
        } else {
            Ok(())
        }
    }

    pub(super) fn expire_question_if_due(&mut self, tx: &mut Tx) -> Result<()> {
        if self.open_question().is_none_or(|question| tx.now < question.expires_at) {
            return Ok(());
        }
        let failure = match Relationship::load(tx, self.relationship_key())?.state(tx.now) {
            State::Expired => Failure::RelationshipExpired,
            _ => Failure::Expired,
        };
        let state = match self.delivery {
            Delivery::Delivered => QuestionState::Expired,
            _ => QuestionState::Undeliverable,
        };
        self.withdraw(tx, failure, state)
    }
}

pub(crate) fn expire(tx: &mut Tx, key: &str) -> Result<()> {
    let Some(mut entry) = tx.get::<Entry>(key)? else { return Ok(()) };
    entry.expire_question_if_due(tx)
}
