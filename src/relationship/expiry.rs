//! The backend is told before a relationship expires, and again when it has.

use serde::{Deserialize, Serialize};

use super::hint::About;
use super::record::{Relationship, State};
use super::shapes::{RelationshipExpired, RelationshipExpiring};
use crate::backend::events::emit;
use crate::clock::{DAY, Instant};
use crate::error::Result;
use crate::store::{Job, Tx};

/// The warning comes this long before the end, or in the last quarter of a shorter relationship.
const WARNING_SECONDS: u64 = 7 * DAY;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Expiry {
    /// Version 0.1 set no timer.
    #[default]
    Unwatched,
    /// The timer fires then.
    Due(Instant),
    /// There is nothing more to tell.
    Over,
}

impl Relationship {
    /// Sets the timer of the warning, unless that has been done. The caller stores the relationship.
    pub(crate) fn watch_expiry(&mut self, tx: &mut Tx) -> Result<()> {
        if self.expiry != Expiry::Unwatched {
            return Ok(());
        }
        let ahead = WARNING_SECONDS.min(self.created_at.seconds_until(self.expires_at) / 4);
        let warn_at = Instant::from_seconds(self.expires_at.seconds().saturating_sub(ahead));
        self.set_expiry_timer(tx, self.revoked.is_none().then_some(warn_at.max(tx.now)))
    }

    pub(crate) fn set_expiry_timer(&mut self, tx: &mut Tx, due: Option<Instant>) -> Result<()> {
        let mut set = match self.expiry {
            Expiry::Due(at) => Some(at),
            Expiry::Unwatched | Expiry::Over => None,
        };
        self.expiry = due.map_or(Expiry::Over, Expiry::Due);
        tx.reschedule(Job::ExpireRelationship(self.key.clone()), &mut set, due)
    }
}

/// Sends the event that is due. A timer that fires after the end gives no warning.
pub(crate) fn tell(tx: &mut Tx, key: &str) -> Result<()> {
    let Some(mut relationship) = tx.get::<Relationship>(key)? else { return Ok(()) };
    let view = relationship.for_company(tx.now);
    let next = match relationship.state(tx.now) {
        State::Active => {
            emit(tx, &RelationshipExpiring(view))?;
            Some(relationship.expires_at)
        }
        State::Expired => {
            emit(tx, &RelationshipExpired(view))?;
            relationship.hint(tx, About::Relationship)?;
            None
        }
        State::Revoked => None,
    };
    relationship.set_expiry_timer(tx, next)?;
    tx.put(key, &relationship)
}
