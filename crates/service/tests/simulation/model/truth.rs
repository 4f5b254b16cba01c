//! What can be known about the moment, somewhere within a call, at which it had its effect.

use crate::seen::{Call, OK};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(is_so: bool) -> Self {
        Self::new(is_so, is_so)
    }
}

impl Truth {
    pub fn new(surely: bool, possibly: bool) -> Self {
        match (surely, possibly) {
            (true, _) => Self::Yes,
            (false, true) => Self::Maybe,
            (false, false) => Self::No,
        }
    }

    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().max().unwrap_or(Self::No)
    }

    pub fn or(self, other: Self) -> Self {
        self.max(other)
    }

    pub fn and(self, other: Self) -> Self {
        self.min(other)
    }

    pub fn not(self) -> Self {
        Self::new(self == Self::No, self != Self::Yes)
    }

    pub fn at_most_maybe(self) -> Self {
        self.min(Self::Maybe)
    }

    pub fn is_sure(self) -> bool {
        self == Self::Yes
    }

    pub fn is_possible(self) -> bool {
        self != Self::No
    }
}

impl Call {
    /// Whether `other` had had its effect by the time of this call.
    pub fn follows(&self, other: &Call) -> Truth {
        let surely = other.is_ok() && other.end() < self.start;
        Truth::new(surely, !other.is_refused() && other.start <= self.end())
    }

    pub fn follows_any<'a>(&self, others: impl IntoIterator<Item = &'a Call>) -> Truth {
        let others = others.into_iter().filter(|other| !std::ptr::eq(*other, self));
        Truth::any(others.map(|other| self.follows(other)))
    }

    pub fn reaches(&self, moment: u64) -> Truth {
        Truth::new(self.start >= moment, self.end() >= moment)
    }
}

/// The reasons to refuse a call, in the order in which they are checked, and whether each held.
pub type Checks = Vec<(&'static str, Truth)>;

pub fn allows(checks: &Checks, outcome: &str) -> bool {
    for (code, holds) in checks {
        if *code == outcome && holds.is_possible() {
            return true;
        }
        if holds.is_sure() {
            return false;
        }
    }
    outcome == OK
}

pub fn require(rule: &str, checks: &Checks, call: &Call) {
    assert!(call.is_lost() || allows(checks, &call.outcome), "{rule}: {call:?} with {checks:?}");
}
