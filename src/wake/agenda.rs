//! Which timer fires next, and when the alarm must ring.
//!
//! A due timer that cannot fire stays stored as it is, and the timers behind it go past. The agenda
//! remembers where those are, so that a long queue is not read again at every alarm. It lives in
//! memory, and a new one finds them all again.

use serde::{Deserialize, Serialize};

use super::connections::{Connections, Lane, Slot};
use crate::clock::{HOUR, Instant, MINUTE};
use crate::error::Result;
use crate::store::{Timer, Tx};

/// The host asks [`Agenda::next_turn`] this often in one alarm. The next alarm follows at once.
pub const TURNS_PER_ALARM: usize = 200;
/// An unreadable timer is looked at again this often, until a release that can read it is deployed.
const RECHECK_SECONDS: u64 = HOUR;
/// An alarm that is this late will not ring.
const LOST_ALARM_SECONDS: u64 = MINUTE;

/// In a handler, Cloudflare's clock stands at the alarm's own time, and setting that time again does
/// nothing. So an alarm is always set for the future.
pub fn alarm_time(due: Instant, now: Instant) -> Instant {
    due.max(now.plus_millis(1))
}

/// Where to move an alarm that is set for `armed`, if it would not ring by `due`.
pub fn moved_alarm(armed: Instant, due: Instant, now: Instant) -> Option<Instant> {
    if armed.plus_seconds(LOST_ALARM_SECONDS) < now {
        return Some(alarm_time(armed, now));
    }
    Some(alarm_time(due, now)).filter(|at| *at < armed)
}

pub enum Turn {
    /// Fire or postpone this timer before the next turn. If its job has a lane, that lane has room.
    Fire(Timer),
    /// The agenda has moved on without finding a timer to fire.
    Passed,
    /// The agenda has passed a timer that this release cannot read.
    Unreadable,
    Finished,
}

/// A lane whose due timers wait for room.
#[derive(Serialize, Deserialize)]
struct Queue {
    lane: Lane,
    /// No timer of this queue is before this position.
    head: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Agenda {
    connections: Connections,
    /// Every timer before this position is unreadable or in a queue.
    cursor: String,
    queues: Vec<Queue>,
}

impl Agenda {
    /// The host reports every transaction's [`Tx::wake_at`] here.
    pub fn note_timer(&mut self, due: Instant) {
        let position = Timer::first_position_at(due);
        if position < self.cursor {
            self.cursor = position;
        }
    }

    pub fn take_slot(&mut self, lane: Lane, now: Instant) -> Option<Slot> {
        self.connections.take(lane, now)
    }

    /// True if timers wait for room in this lane. A new message goes behind them.
    pub fn has_queue(&self, lane: &Lane) -> bool {
        self.queues.iter().any(|queue| queue.lane == *lane)
    }

    /// Frees a post's slot. Gives true if a waiting timer can now fire.
    pub fn release(&mut self, slot: &Slot, now: Instant) -> bool {
        self.connections.release(slot);
        self.oldest_queue_with_room(now).is_some()
    }

    pub fn next_turn(&mut self, tx: &Tx) -> Result<Turn> {
        if let Some(index) = self.oldest_queue_with_room(tx.now) {
            return self.next_in_queue(tx, index);
        }
        let Some(row) = tx.timer_from(&self.cursor)?.filter(|row| row.due <= tx.now) else {
            return Ok(Turn::Finished);
        };
        let next = row.next_position();
        let Some(timer) = row.timer else {
            self.cursor = next;
            return Ok(Turn::Unreadable);
        };
        match Lane::of(&timer.job) {
            Some(lane) if !self.connections.has_room(&lane, tx.now) => {
                self.enqueue(lane, row.position);
                self.cursor = next;
                Ok(Turn::Passed)
            }
            _ => Ok(Turn::Fire(timer)),
        }
    }

    /// When the object must wake, or `None` if it has no timer.
    pub fn wake_at(&self, tx: &Tx) -> Result<Option<Instant>> {
        let Some(first) = tx.timer_from("")? else { return Ok(None) };
        if first.position >= self.cursor {
            return Ok(Some(first.due));
        }
        let next_timer = tx.timer_from(&self.cursor)?.map(|row| row.due);
        let room = match self.oldest_queue_with_room(tx.now) {
            Some(_) => Some(tx.now),
            None => self.connections.next_lapse(tx.now),
        };
        let recheck = Some(tx.now.plus_seconds(RECHECK_SECONDS));
        Ok([next_timer, room, recheck].into_iter().flatten().min())
    }

    fn oldest_queue_with_room(&self, now: Instant) -> Option<usize> {
        let queues = self.queues.iter().enumerate();
        let with_room = queues.filter(|(_, queue)| self.connections.has_room(&queue.lane, now));
        with_room.min_by_key(|(_, queue)| &queue.head).map(|(index, _)| index)
    }

    fn next_in_queue(&mut self, tx: &Tx, index: usize) -> Result<Turn> {
        let mut queue = self.queues.remove(index);
        let Some(row) = tx.timer_from(&queue.head)?.filter(|row| row.position < self.cursor) else {
            return Ok(Turn::Passed);
        };
        let next = row.next_position();
        let own = row.timer.filter(|timer| Lane::of(&timer.job).as_ref() == Some(&queue.lane));
        queue.head = if own.is_some() { row.position } else { next };
        self.queues.push(queue);
        Ok(own.map_or(Turn::Passed, Turn::Fire))
    }

    fn enqueue(&mut self, lane: Lane, position: String) {
        match self.queues.iter_mut().find(|queue| queue.lane == lane) {
            Some(queue) if position < queue.head => queue.head = position,
            Some(_) => {}
            None => self.queues.push(Queue { lane, head: position }),
        }
    }
}
