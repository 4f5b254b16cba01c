//! The one alarm that stands for all of an object's timers.

use std::rc::Rc;
use vxp_relationship::index::feed::JoinIndex;

use serde_json::json;
use vxp_relationship::clock::Instant;
use vxp_relationship::error::Result;
use vxp_relationship::store::{Job, Timer};
use vxp_relationship::wake::agenda::{TURNS_PER_ALARM, Turn, alarm_time, moved_alarm};
use vxp_relationship::wake::connections::Lane;
use vxp_relationship::wake::{Postpone, StartTask, Task};

use super::Object;
use crate::deployment::Deployment;
use crate::host::{Alarm, Hosting, ObjectHost};

const CONTROLS_LOADED: &str = "the controls were read";
const RETRY_SECONDS: u64 = 30;
/// No timer fires until the journal is replayed. The alarm asks again after this long.
const RESTORING_SECONDS: u64 = 5;
/// How long the timers behind a delivery wait for the controls to be read.
const CONTROLS_WAIT_MILLIS: u64 = 2000;

/// An object's alarm has rung. Cloudflare retries a failing handler six times and then never again, so
/// after any error this sets the alarm itself. It fails only if it cannot.
pub async fn ring_alarm(deployment: Deployment, host: Rc<dyn ObjectHost>) -> Result<()> {
    host.with_memory(&mut |memory| memory.alarm = Alarm::Unknown);
    if deployment.host.hosting() == Hosting::Restoring {
        return host.set_alarm(deployment.host.now().plus_seconds(RESTORING_SECONDS));
    }
    let request_id = deployment.new_request_id();
    let woken = async {
        let object = Object { edge: deployment.edge(&request_id)?, host: Rc::clone(&host) };
        object.edge.require_same_objects().await?;
        object.wake().await?;
        object.write_journal().await
    };
    let Err(error) = woken.await else { return Ok(()) };
    deployment.log(&request_id).error("alarm_failed", json!({"cause": error.description}));
    host.with_memory(&mut |memory| memory.alarm = Alarm::Unknown);
    host.set_alarm(deployment.host.now().plus_seconds(RETRY_SECONDS))
}

impl Object {
    /// Starts what is due without waiting for it, so that a hanging inbox holds up nothing else.
    async fn wake(&self) -> Result<()> {
        self.join_index();
        let mut has_asked_for_controls = false;
        for _ in 0..TURNS_PER_ALARM {
            match self.transact(|tx| self.with_agenda(|agenda| agenda.next_turn(tx))?)? {
                Turn::Fire(timer) if !has_asked_for_controls && self.lacks_controls_for(&timer) => {
                    has_asked_for_controls = true;
                    self.wait_for_controls().await?;
                }
                Turn::Fire(timer) => self.fire(timer)?,
                Turn::Passed => {}
                Turn::Unreadable => self.edge.log().error("timer_unreadable", json!({})),
                Turn::Finished => break,
            }
        }
        // An object with no records left deletes its tables, so that it costs nothing.
        if self.arm_for_next_timer()? == Alarm::Off && self.transact(|tx| tx.is_empty())? {
            self.host.delete_all().await?;
        }
        Ok(())
    }

    fn lacks_controls_for(&self, timer: &Timer) -> bool {
        matches!(timer.job, Job::Deliver(_) | Job::RunBatches | Job::Hint(_))
            && self.edge.known_controls().is_none()
    }

    async fn wait_for_controls(&self) -> Result<()> {
        let (object, loaded) =
            (self.clone(), self.host.wait_for(CONTROLS_LOADED, CONTROLS_WAIT_MILLIS));
        self.edge.in_background(async move {
            object.edge.load_controls().await;
            object.notify(CONTROLS_LOADED);
            Ok(())
        })?;
        loaded.await;
        Ok(())
    }

    /// Its failure is only logged, since the index must never hold up the object's own work.
    fn join_index(&self) {
        if let Err(error) = self.run_without_arming(JoinIndex) {
            self.edge.log().failure("background_work_failed", &error, json!({}));
        }
    }

    fn fire(&self, timer: Timer) -> Result<()> {
        let connect = || Lane::of(&timer.job).map_or(Ok(None), |lane| self.connect(lane));
        match self.run_without_arming(StartTask(timer.clone())) {
            Ok(None) => Ok(()),
            Ok(Some(Task::CopyDecision(outcome))) => self.start_copying(*outcome),
            Ok(Some(Task::UpdateIndex(update))) => self.start_updating_index(update),
            Ok(Some(Task::PruneIndex)) => self.prune_index(),
            Ok(Some(Task::SendItems(calls))) => self.start_items(calls),
            Ok(Some(Task::Hint(post))) => self.start_hinting(post, connect()?),
            Ok(Some(Task::Work(work))) => self.start(*work, connect()?),
            Err(error) => {
                self.edge.log().failure("timer_failed", &error, json!({}));
                self.run_without_arming(Postpone(timer))
            }
        }
    }

    /// An object that has just started may have lost its alarm. This runs with its first call, since
    /// the constructor also runs before an alarm that is due, and would displace that.
    pub(super) fn ensure_armed(&self) -> Result<()> {
        if self.with_memory(|memory| memory.alarm)? == Alarm::Unknown {
            self.join_index();
            self.arm_for_next_timer()?;
        }
        Ok(())
    }

    pub(super) fn ring_by(&self, due: Instant) -> Result<()> {
        let now = self.edge.now();
        let moved = match self.with_memory(|memory| memory.alarm)? {
            Alarm::Unknown => return self.ensure_armed(),
            Alarm::Off => Some(alarm_time(due, now)),
            Alarm::At(armed) => moved_alarm(armed, due, now),
        };
        match moved {
            Some(at) => self.set_alarm(Alarm::At(at)),
            None => Ok(()),
        }
    }

    fn arm_for_next_timer(&self) -> Result<Alarm> {
        let alarm = match self.transact(|tx| self.with_agenda(|agenda| agenda.wake_at(tx))?)? {
            Some(due) => Alarm::At(alarm_time(due, self.edge.now())),
            None => Alarm::Off,
        };
        self.set_alarm(alarm)?;
        Ok(alarm)
    }

    fn set_alarm(&self, alarm: Alarm) -> Result<()> {
        if let Alarm::At(at) = alarm {
            self.host.set_alarm(at)?;
        }
        self.with_memory(|memory| memory.alarm = alarm)
    }
}
