//! The one alarm that stands for all of an object's timers.

use serde_json::json;
use vxp_relationship::clock::Instant;
use vxp_relationship::error::Result;
use vxp_relationship::json::parse_own;
use vxp_relationship::store::Timer;
use vxp_relationship::wake::agenda::{Agenda, TURNS_PER_ALARM, Turn, alarm_time, moved_alarm};
use vxp_relationship::wake::connections::Lane;
use vxp_relationship::wake::{Postpone, StartTask, Task};

use super::Object;
use crate::platform::{now, thrown};

/// What the object remembers of its alarm when it has no timer.
const NEVER: Instant = Instant(u64::MAX);

impl Object {
    /// Starts what is due without waiting for it, so that a hanging inbox holds up nothing else.
    /// After an error, the object's class sets the alarm to try again later.
    pub async fn wake(&self) -> Result<()> {
        for _ in 0..TURNS_PER_ALARM {
            match self.transact(|tx| self.with_agenda(|agenda| agenda.next_turn(tx)))? {
                Turn::Fire(timer) => self.fire(timer)?,
                Turn::Passed => {}
                Turn::Unreadable => self.edge.log().error("timer_unreadable", json!({})),
                Turn::Finished => break,
            }
        }
        if self.arm_for_next_timer()? == NEVER {
            self.delete_if_empty().await?;
        }
        Ok(())
    }

    fn fire(&self, timer: Timer) -> Result<()> {
        match self.run_without_arming(StartTask(timer.clone())) {
            Ok(None) => Ok(()),
            Ok(Some(Task::CopyDecision(outcome))) => self.start_copying(*outcome),
            Ok(Some(Task::Work(work))) => {
                let connection = Lane::of(&timer.job).and_then(|lane| self.connect(lane));
                self.start(work, connection)
            }
            Err(error) => {
                self.edge.log().failure("timer_failed", &error, json!({}));
                self.run_without_arming(Postpone(timer))
            }
        }
    }

    /// An object that has just started may have lost its alarm. This runs with its first call, since
    /// the constructor also runs before an alarm that is due, and would displace that.
    pub fn ensure_armed(&self) -> Result<()> {
        if self.memory.alarm().is_none() {
            self.arm_for_next_timer()?;
        }
        Ok(())
    }

    pub(super) fn ring_by(&self, due: Instant) -> Result<()> {
        let Some(armed) = self.memory.alarm() else { return self.ensure_armed() };
        moved_alarm(Instant(armed as u64), due, now()).map_or(Ok(()), |at| self.arm(at))
    }

    fn arm_for_next_timer(&self) -> Result<Instant> {
        let due = self.transact(|tx| self.with_agenda(|agenda| agenda.wake_at(tx)))?;
        let at = due.map_or(NEVER, |due| alarm_time(due, now()));
        self.arm(at).map(|()| at)
    }

    fn arm(&self, at: Instant) -> Result<()> {
        if at != NEVER {
            self.storage.set_alarm(at.0 as f64).map_err(thrown)?;
        }
        self.memory.set_alarm(at.0 as f64);
        Ok(())
    }

    /// The agenda is kept in JavaScript, so that it outlives a wasm instance and not the object.
    pub(super) fn with_agenda<T>(&self, body: impl FnOnce(&mut Agenda) -> T) -> T {
        let mut agenda = self.load_agenda();
        let output = body(&mut agenda);
        self.memory.set_agenda(serde_json::to_string(&agenda).ok());
        output
    }

    fn load_agenda(&self) -> Agenda {
        self.memory.agenda().and_then(|json| parse_own(json.as_bytes()).ok()).unwrap_or_default()
    }
}
