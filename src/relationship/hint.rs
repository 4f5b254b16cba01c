//! Status hints: an agent that asks for them is told which of its ids to read again.
//!
//! A hint is only a timer. It is no request under R6, and an erasure deletes it with the other timers.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::record::Relationship;
use crate::clock::{Instant, MINUTE};
use crate::error::Result;
use crate::retry::LEASE_SECONDS;
use crate::store::{Hint, Job, Timer, Tx, UseCase};

/// The waits between tries. There are few, because the agent can also ask by itself.
const RETRY_SECONDS: [u64; 2] = [LEASE_SECONDS, 5 * MINUTE];

pub(crate) enum About<'a> {
    Relationship,
    Question { alert_id: &'a str },
    Operation { request_id: &'a str },
}

impl Relationship {
    pub(crate) fn hint(&self, tx: &mut Tx, about: About) -> Result<()> {
        if self.status_uri.is_none() {
            return Ok(());
        }
        let (alert_id, request_id) = match about {
            About::Relationship => (None, None),
            About::Question { alert_id } => (Some(alert_id.into()), None),
            About::Operation { request_id } => (None, Some(request_id.into())),
        };
        let hint = Hint { relationship_key: self.key.clone(), alert_id, request_id, tries: 0 };
        // The changes of one second share a timer, and so a hint.
        tx.schedule(Job::Hint(hint), Instant::from_seconds(tx.now.seconds() + 1))
    }
}

/// The agent that has just redeemed an approval names a `status_uri`.
#[derive(Serialize, Deserialize)]
pub struct WantHints {
    pub relationship_key: String,
    pub status_uri: String,
}

impl UseCase for WantHints {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let relationship = tx.get::<Relationship>(&self.relationship_key)?;
        let Some(mut relationship) = relationship else { return Ok(()) };
        relationship.status_uri = Some(self.status_uri);
        // A revocation may have come since the approval was redeemed.
        if relationship.revoked.is_some() {
            relationship.hint(tx, About::Relationship)?;
        }
        tx.put(&relationship.key, &relationship)
    }
}

pub struct HintPost {
    pub url: String,
    pub body: String,
    /// Run this if the agent takes the hint.
    pub taken: HintTaken,
}

#[derive(Serialize)]
struct HintBody {
    iss: String,
    relationship_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alert_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_id: Option<String>,
}

/// Sets the timer of the next try, and gives the post unless a pause or a block holds it back.
pub(crate) fn begin(tx: &mut Tx, hint: Hint) -> Result<Option<HintPost>> {
    let relationship = tx.get::<Relationship>(&hint.relationship_key)?;
    let Some(Relationship { id, party, status_uri: Some(url), .. }) = relationship else {
        return Ok(None);
    };
    let body = HintBody {
        iss: tx.company.config.issuer.clone(),
        relationship_id: id,
        alert_id: hint.alert_id.clone(),
        request_id: hint.request_id.clone(),
    };
    let retry = RETRY_SECONDS.get(hint.tries).map(|seconds| Timer {
        due: tx.now.plus_seconds(*seconds),
        job: Job::Hint(Hint { tries: hint.tries + 1, ..hint }),
    });
    if let Some(Timer { due, job }) = retry.clone() {
        tx.schedule(job, due)?;
    }
    let may_go = tx.require_running().is_ok() && tx.require_admitted(&party.client_id).is_ok();
    Ok(may_go.then(|| HintPost { url, body: json!(body).to_string(), taken: HintTaken(retry) }))
}

/// Cancels the next try.
pub struct HintTaken(Option<Timer>);

impl UseCase for HintTaken {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        self.0.map_or(Ok(()), |Timer { due, job }| tx.unschedule(job, due))
    }
}
