//! The posts that one object has open. Cloudflare connects six at once and queues the rest, and a
//! post in that queue would use up its timeout there. So a post starts only when there is room.

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::retry::LEASE_SECONDS;
use crate::store::Job;

const MAX_OPEN: usize = 6;
/// The cap for inboxes, and again for the backend, so that neither can take every connection by
/// hanging.
const MAX_OPEN_PER_SIDE: usize = 4;
/// The cap for one lane, so that one inbox that hangs leaves room for another.
const MAX_OPEN_PER_LANE: usize = 3;

pub type RelationshipKey = String;

/// Posts that wait their turn together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lane {
    Inbox(RelationshipKey),
    Events,
    /// Quotes, executions and read-backs.
    Operations,
}

impl Lane {
    /// An outbox entry's key starts with its relationship's.
    pub fn of_entry(key: &str) -> Self {
        Self::Inbox(key.split('.').next().unwrap_or_default().into())
    }

    /// The lane that a job posts in, or `None` if it posts nothing.
    pub fn of(job: &Job) -> Option<Self> {
        match job {
            Job::Deliver(key) => Some(Self::of_entry(key)),
            Job::Hint(hint) => Some(Self::Inbox(hint.relationship_key.clone())),
            Job::SendEvent(_) => Some(Self::Events),
            Job::Operation(_) => Some(Self::Operations),
            Job::Announce(_) | Job::Errand(_) | Job::CopyDecision => None,
            Job::Index | Job::RunBatches => None,
            Job::ExpireQuestion(_) | Job::Forget(_) | Job::Sweep => None,
            Job::PruneIndex | Job::ForgetBatch(_) | Job::ExpireRelationship(_) => None,
        }
    }

    fn is_inbox(&self) -> bool {
        matches!(self, Self::Inbox(_))
    }
}

/// The room for one post. It lapses with the post's lease, in case a panic loses the post.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    lane: Lane,
    until: Instant,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Connections(Vec<Slot>);

impl Connections {
    fn open(&self, now: Instant) -> impl Iterator<Item = &Slot> {
        self.0.iter().filter(move |slot| slot.until > now)
    }

    pub fn has_room(&self, lane: &Lane, now: Instant) -> bool {
        let on_its_side = self.open(now).filter(|slot| slot.lane.is_inbox() == lane.is_inbox());
        let in_its_lane = self.open(now).filter(|slot| slot.lane == *lane);
        self.open(now).count() < MAX_OPEN
            && on_its_side.count() < MAX_OPEN_PER_SIDE
            && in_its_lane.count() < MAX_OPEN_PER_LANE
    }

    pub fn next_lapse(&self, now: Instant) -> Option<Instant> {
        self.open(now).map(|slot| slot.until).min()
    }

    pub fn take(&mut self, lane: Lane, now: Instant) -> Option<Slot> {
        if !self.has_room(&lane, now) {
            return None;
        }
        let slot = Slot { lane, until: now.plus_seconds(LEASE_SECONDS) };
        self.0.retain(|slot| slot.until > now);
        self.0.push(slot.clone());
        Some(slot)
    }

    pub fn release(&mut self, slot: &Slot) {
        if let Some(index) = self.0.iter().position(|open| open == slot) {
            self.0.remove(index);
        }
    }
}
