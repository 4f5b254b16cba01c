//! The daily limit, which the company and the agent each count.

use serde::{Deserialize, Serialize};

use crate::clock::{DAY, Instant};

/// A limit over a sliding 24 hours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DailyAllowance {
    pub max_per_day: u32,
    /// When each recent request stops counting.
    charges: Vec<Instant>,
}

impl DailyAllowance {
    pub fn new(max_per_day: u32) -> Self {
        Self { max_per_day, charges: Vec::new() }
    }

    pub(crate) fn counting(&self, now: Instant) -> impl Iterator<Item = Instant> {
        self.charges.iter().copied().filter(move |ends| now < *ends)
    }

    pub fn remaining(&self, now: Instant) -> u32 {
        self.max_per_day.saturating_sub(self.counting(now).count() as u32)
    }

    pub fn exhausted_until(&self, now: Instant) -> Option<Instant> {
        let mut ends: Vec<Instant> = self.counting(now).collect();
        ends.sort();
        // Charges carried over from a replaced relationship can exceed the limit.
        let excess = ends.len().checked_sub(self.max_per_day as usize)?;
        ends.get(excess).copied()
    }

    /// What a replaced relationship has used counts against the one that replaces it.
    #[cfg(feature = "company")]
    pub(crate) fn carry_over(&mut self, replaced: &Self, now: Instant) {
        self.charges.extend(replaced.counting(now));
    }

    pub fn charge(&mut self, now: Instant) {
        self.charges.retain(|ends| now < *ends);
        self.charges.push(now.plus_seconds(DAY));
    }
}
