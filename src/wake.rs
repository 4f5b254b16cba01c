//! What an object does when a timer is due.

#[doc(hidden)]
pub mod agenda;
#[doc(hidden)]
pub mod connections;
#[cfg(test)]
mod tests;

use crate::backend::events::{self, EventPost};
use crate::batch::item::SendItem;
use crate::batch::{pace, upkeep};
use crate::clock::MINUTE;
use crate::consent::pending::{self, Outcome};
use crate::customer::retention;
use crate::error::Result;
use crate::index::feed::{BeginUpdate, Update};
use crate::operation::execute::{self, Step};
use crate::outbox::announcement::{Announcement, begin_announcement};
use crate::outbox::delivery::{Attempt, BeginAttempt};
use crate::outbox::question;
use crate::poppy::errand::{self, Errand};
use crate::relationship::expiry;
use crate::relationship::hint::{self, HintPost};
use crate::store::{Job, Timer, Tx, UseCase};

/// I/O that a timer has started. A new timer is already set, in case it never reports back.
pub enum Work {
    Deliver(Attempt),
    SendEvent(EventPost),
    Operate(Step),
    Announce(Box<Announcement>),
    Errand(Errand),
}

pub struct Fire(pub Timer);

impl UseCase for Fire {
    type Output = Option<Work>;

    fn run(self, tx: &mut Tx) -> Result<Option<Work>> {
        let Timer { due, job } = self.0;
        if !tx.unschedule_if_set(job.clone(), due)? {
            return Ok(None);
        }
        Ok(match job {
            Job::Deliver(key) => BeginAttempt { key, signed: None }.run(tx)?.map(Work::Deliver),
            Job::Announce(key) => begin_announcement(tx, &key)?.map(Work::Announce),
            Job::Errand(key) => errand::retry(tx, key)?.map(Work::Errand),
            Job::Operation(key) => execute::wake(tx, &key)?.map(Work::Operate),
            Job::SendEvent(key) => events::begin(tx, key)?.map(Work::SendEvent),
            Job::ExpireQuestion(key) => {
                question::expire(tx, &key)?;
                None
            }
            Job::ExpireRelationship(key) => {
                expiry::tell(tx, &key)?;
                None
            }
            Job::Sweep => {
                retention::sweep(tx)?;
                None
            }
            Job::Forget(path) => {
                tx.forget(path)?;
                None
            }
            Job::ForgetBatch(key) => {
                upkeep::forget(tx, &key)?;
                None
            }
            // These need [`StartTask`]. Without it, the agent's next poll copies a decision, and there is
            // no index, no batch and no hint.
            Job::CopyDecision | Job::Index | Job::PruneIndex | Job::RunBatches | Job::Hint(_) => {
                None
            }
        })
    }
}

/// All that a timer can start.
#[doc(hidden)]
pub enum Task {
    Work(Box<Work>),
    CopyDecision(Box<Outcome>),
    UpdateIndex(Update),
    PruneIndex,
    SendItems(Vec<SendItem>),
    Hint(HintPost),
}

/// [`Fire`], for a host that can do every [`Task`].
#[doc(hidden)]
pub struct StartTask(pub Timer);

impl UseCase for StartTask {
    type Output = Option<Task>;

    fn run(self, tx: &mut Tx) -> Result<Option<Task>> {
        let start: fn(&mut Tx) -> Result<Option<Task>> = match self.0.job {
            Job::CopyDecision => {
                |tx| Ok(pending::retry_copy(tx)?.map(Box::new).map(Task::CopyDecision))
            }
            Job::Index => |tx| Ok(BeginUpdate.run(tx)?.map(Task::UpdateIndex)),
            Job::PruneIndex => |_| Ok(Some(Task::PruneIndex)),
            Job::RunBatches => |tx| Ok(Some(Task::SendItems(pace::next_calls(tx)?))),
            Job::Hint(ref due_hint) => {
                tx.unschedule(self.0.job.clone(), self.0.due)?;
                return Ok(hint::begin(tx, due_hint.clone())?.map(Task::Hint));
            }
            _ => return Ok(Fire(self.0).run(tx)?.map(Box::new).map(Task::Work)),
        };
        tx.unschedule(self.0.job, self.0.due)?;
        start(tx)
    }
}

/// Moves a timer whose job failed, so that it neither spins nor holds up the others.
pub struct Postpone(pub Timer);

impl UseCase for Postpone {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Timer { due, job } = self.0;
        tx.reschedule(job, &mut Some(due), Some(tx.now.plus_seconds(MINUTE)))
    }
}
