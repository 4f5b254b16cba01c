//! What version 0.1 published in `relationship`, and is now elsewhere.

pub mod claims {
    pub use crate::agreement::claims::{Agreement, Claims, CompanyRequest, DailyLimit, Receipt};
}

pub mod allowance {
    pub use crate::agreement::allowance::DailyAllowance;
}

#[cfg(feature = "company")]
pub mod terms {
    pub use crate::oauth::terms::{Limits, SomeLimits, Terms};
}

#[cfg(feature = "company")]
pub mod outbox {
    pub use crate::outbox::entry::{
        AttemptRecord, CancelEntry, Delivery, Entry, Failure, ListEntries, NoteRead, ReadEntry,
        not_found,
    };
}

#[cfg(feature = "company")]
pub mod question {
    pub use crate::outbox::question::{Question, QuestionState};
}

#[cfg(feature = "company")]
pub mod delivery {
    pub use crate::outbox::delivery::{
        Attempt, BeginAttempt, Enqueue, FinishAttempt, InboxAnswer, NO_CONVERSATION,
    };
}

#[cfg(feature = "company")]
pub mod initiate {
    pub use crate::agreement::claims::MAX_SUMMARY_CHARS;
    pub use crate::outbox::initiate::{Body, Initiate, Initiated, Target};
    #[allow(deprecated)]
    pub use crate::released::sending::Admitted;
}

#[cfg(feature = "company")]
pub mod reply {
    pub use crate::outbox::reply::{Answer, RecordReply, Reply};
}

#[cfg(feature = "company")]
pub mod revoke {
    pub use crate::lifecycle::revoke::{
        RevokeAllRelationships, RevokeDelegation, RevokeRelationship, delegation_not_found,
    };
    pub use crate::relationship::revocation::{Revocation, Revoker};
}

#[cfg(feature = "company")]
pub mod stop {
    pub use crate::lifecycle::stop::{StopAgent, StoppedAgent};
}
