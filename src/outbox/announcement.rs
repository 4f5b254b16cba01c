//! A relationship that was made in a conversation gets its agreement there (R14).

use super::append::Append;
use super::payload::Payload;
use crate::clock::Instant;
use crate::company::Company;
use crate::error::Result;
use crate::jose::{Jws, Unsigned};
use crate::relationship::record::{Inbox, Relationship, State};
use crate::retry::LEASE_SECONDS;
use crate::store::{Job, Tx, UseCase};

/// R14. The host signs the agreement, appends [`Self::signed`], and runs [`FinishAnnouncement`].
#[derive(Clone, Debug)]
pub struct Announcement {
    pub relationship: Relationship,
    pub agreement: Unsigned,
}

impl Announcement {
    /// The announcement that is still to be made, if any. It goes before any request, because the agent
    /// needs the agreement to check one.
    pub(crate) fn owed(tx: &Tx, relationship: &Relationship) -> Option<Box<Self>> {
        let is_owed = matches!(&relationship.inbox, Inbox::Conversation(it) if !it.is_announced);
        (is_owed && relationship.state(tx.now) == State::Active).then(|| {
            let agreement = relationship.agreement(&tx.company.config);
            Box::new(Self { relationship: relationship.clone(), agreement })
        })
    }

    pub fn signed(&self, company: &Company, agreement: Jws) -> Append {
        let to = &self.relationship;
        let payload = Payload::RelationshipAgreement {
            relationship_id: to.id.clone(),
            actions: to.actions.clone(),
            limits: to.limits(),
            expires_at: to.expires_at.rfc3339(),
            agreement,
        };
        let preferred_conversation = match &to.inbox {
            Inbox::Conversation(offered) => Some(offered.conversation_id.clone()),
            Inbox::Url(_) => None,
        };
        Append { preferred_conversation, ..Append::new(company, to, &to.id, payload) }
    }
}

fn set_announcement(
    tx: &mut Tx,
    relationship: &mut Relationship,
    is_announced: bool,
    due: Option<Instant>,
) -> Result<()> {
    let Inbox::Conversation(offered) = &mut relationship.inbox else { return Ok(()) };
    offered.is_announced |= is_announced;
    tx.reschedule(Job::Announce(relationship.key.clone()), &mut offered.due, due)?;
    tx.put(&relationship.key, relationship)
}

pub(crate) fn announce_if_owed(tx: &mut Tx, relationship: &mut Relationship) -> Result<()> {
    if Announcement::owed(tx, relationship).is_none() {
        return Ok(());
    }
    set_announcement(tx, relationship, false, Some(tx.now))
}

pub(crate) fn begin_announcement(tx: &mut Tx, key: &str) -> Result<Option<Box<Announcement>>> {
    let Some(mut relationship) = tx.get::<Relationship>(key)? else { return Ok(None) };
    let owed = Announcement::owed(tx, &relationship);
    let lease = owed.as_ref().map(|_| tx.now.plus_seconds(LEASE_SECONDS));
    set_announcement(tx, &mut relationship, false, lease)?;
    Ok(owed)
}

/// Records the result of an announcement. If no conversation was open, it stays owed until the agent
/// asks again or a request is sent.
pub struct FinishAnnouncement {
    pub key: String,
    pub was_logged: bool,
}

impl UseCase for FinishAnnouncement {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some(mut relationship) = tx.get::<Relationship>(&self.key)? else { return Ok(()) };
        set_announcement(tx, &mut relationship, self.was_logged, None)
    }
}
