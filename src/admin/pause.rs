//! The pause: no attempt or execution starts, and deadlines run on.

use serde::{Deserialize, Serialize};

use super::count_change;
use crate::audit::AuditAction;
use crate::clock::Instant;
use crate::error::Result;
use crate::shape::Time;
use crate::store::{Record, Shaped, Tx};

#[derive(Serialize, Deserialize)]
pub(super) struct Paused(Instant);

impl Record for Paused {
    const KIND: &'static str = "pause";
}

impl Paused {
    pub fn since(tx: &Tx) -> Result<Option<Instant>> {
        Ok(tx.get("")?.map(|Self(since)| since))
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pause {
    paused: bool,
    /// When the pause began. It is absent if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Time>,
}

#[derive(Serialize, Deserialize)]
pub struct ReadPause;

impl Shaped for ReadPause {
    type Shape = Pause;

    fn shape(self, tx: &mut Tx) -> Result<Pause> {
        let since = Paused::since(tx)?;
        Ok(Pause { paused: since.is_some(), since: since.map(Time::from) })
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SetPause {
    paused: bool,
}

impl Shaped for SetPause {
    type Shape = Pause;

    fn shape(self, tx: &mut Tx) -> Result<Pause> {
        if self.paused != Paused::since(tx)?.is_some() {
            if self.paused {
                tx.put("", &Paused(tx.now))?;
                AuditAction::PauseStarted.of(None).record(tx)?;
            } else {
                tx.delete::<Paused>("")?;
                AuditAction::PauseEnded.of(None).record(tx)?;
            }
            count_change(tx)?;
        }
        ReadPause.shape(tx)
    }
}
