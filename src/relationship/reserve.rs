//! The part of a daily limit that the company keeps for named actions. A reserve only ever refuses, so
//! the total stays within what was agreed.

use super::record::Relationship;
use crate::agreement::allowance::DailyAllowance;
use crate::clock::Instant;
use crate::config::{Action, Config};
use crate::error::{Code, Result};

impl Relationship {
    /// How much of the action's reserve its own requests have used.
    fn reserve_used(&self, action: &Action, at: Instant) -> u32 {
        let sent = self.reserves.get(&action.id).map_or(0, |it| it.counting(at).count() as u32);
        sent.min(action.reserved_per_day)
    }

    fn has_room_for(&self, config: &Config, action: &Action, at: Instant) -> bool {
        let allowed = || config.actions.iter().filter(|it| self.allows_now(config, &it.id));
        // However low the person set the limit, one request a day is left for any action that they allowed.
        let reserved: u32 = allowed().map(|it| it.reserved_per_day).sum();
        let reserved = reserved.min(self.allowance.max_per_day.saturating_sub(1));
        let kept = reserved.saturating_sub(allowed().map(|it| self.reserve_used(it, at)).sum());
        let is_within_own = self.reserve_used(action, at) < action.reserved_per_day;
        self.allowance.remaining(at) > if is_within_own { 0 } else { kept }
    }

    pub(crate) fn require_unreserved(
        &self,
        config: &Config,
        action: &Action,
        now: Instant,
    ) -> Result<()> {
        if self.has_room_for(config, action, now) {
            return Ok(());
        }
        let ends = self.allowance.counting(now);
        let free_at = ends.filter(|at| self.has_room_for(config, action, *at)).min();
        Err(Code::RelationshipLimitExceeded
            .because("what is left of the limit is reserved for other actions")
            .retry_after(now.seconds_until(free_at.unwrap_or(now))))
    }

    /// Counts a request against the limit, and against its action's reserve.
    pub(crate) fn charge(&mut self, action: &Action, now: Instant) {
        self.allowance.charge(now);
        if action.reserved_per_day > 0 {
            let unused = DailyAllowance::new(action.reserved_per_day);
            self.reserves.entry(action.id.clone()).or_insert(unused).charge(now);
        }
    }
}
