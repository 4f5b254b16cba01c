//! One item of a batch, in its customer's object.

use crate::backend::BackendCall;
use crate::outbox::delivery::{Attempt, InboxAnswer};
use crate::outbox::entry::Entry;
use serde::{Deserialize, Serialize};

use super::record::{ItemKey, Outcome};
use crate::clock::Instant;
use crate::error::Result;
use crate::outbox::initiate::{Initiate, Initiated};
use crate::relationship::record::{Inbox, Relationship};
use crate::retry::parse_retry_after;
use crate::store::{Tx, UseCase};
use crate::unicode::Url;

/// A keyed hash of an inbox's host and port.
pub type HostKey = String;

#[derive(Clone, Serialize, Deserialize)]
pub struct SendItem {
    pub key: ItemKey,
    pub batch_id: String,
    pub request: Initiate,
    pub is_dry_run: bool,
    /// The host that has room for this item. Only the customer's object knows which host it needs.
    pub permit: Option<HostKey>,
    /// A call that arrives later starts nothing, because the batch may have given the item another outcome.
    pub not_after: Instant,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    Ended(Outcome),
    /// The item was recorded, and its first attempt showed this of the host.
    Attempted {
        outbox_id: String,
        health: Health,
    },
    /// Nothing was sent, because the inbox is on this host.
    NeedsPermit(HostKey),
    /// Nothing was sent, for a reason that passes.
    Later,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Well,
    Failing { retry_at: Option<Instant> },
}

impl Health {
    /// A refusal of one message is no fault of the host.
    pub fn of(answer: &InboxAnswer, now: Instant) -> Self {
        match answer {
            InboxAnswer::Http { status: 408 | 429 | 500.., retry_after, .. } => Self::Failing {
                retry_at: retry_after.as_deref().and_then(|it| parse_retry_after(it, now)),
            },
            InboxAnswer::None(_) => Self::Failing { retry_at: None },
            InboxAnswer::Http { .. } | InboxAnswer::Logged | InboxAnswer::NoConversation => {
                Self::Well
            }
        }
    }
}

pub enum Admitted {
    Reported(Report),
    Recorded(Box<Entry>, Attempt),
    /// Ask the backend, and run again with its quote.
    NeedsQuote(BackendCall),
}

fn host_key(tx: &Tx, relationship: &Relationship) -> HostKey {
    let url = match &relationship.inbox {
        Inbox::Url(url) => url,
        Inbox::Conversation(_) => &relationship.party.client_id,
    };
    let origin = Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    tx.company.secrets.sealer.hash("inbox host", &[&origin])
}

impl UseCase for &SendItem {
    type Output = Admitted;

    fn run(self, tx: &mut Tx) -> Result<Admitted> {
        let accepted =
            |outbox_id| Admitted::Reported(Report::Ended(Outcome::Accepted { outbox_id }));
        if let Some(entry) = self.request.earlier(tx)? {
            return Ok(accepted(Some(entry.id)));
        }
        if tx.now >= self.not_after || tx.require_running().is_err() {
            return Ok(Admitted::Reported(Report::Later));
        }
        let passed = self.request.pass_gate(tx)?;
        if self.is_dry_run {
            return Ok(accepted(None));
        }
        let host = host_key(tx, &passed.relationship);
        if self.permit.as_ref() != Some(&host) {
            return Ok(Admitted::Reported(Report::NeedsPermit(host)));
        }
        Ok(match self.request.record(tx, passed, Some(self.batch_id.clone()))? {
            Initiated::Recorded(entry, attempt) => Admitted::Recorded(entry, attempt),
            Initiated::NeedsQuote(call) => Admitted::NeedsQuote(call),
            Initiated::Repeat(_) => Admitted::Reported(Report::Later),
        })
    }
}
