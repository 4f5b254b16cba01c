//! The company's messages reach the agent as events of a conversation (R14, R15).

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conversation::Conversation;
use super::utterance::{Payload, Utterance};
use crate::clock::{HOUR, Instant};
use crate::company::Company;
use crate::error::Result;
use crate::guard::Spend;
use crate::jose::{Jws, Unsigned};
use crate::relationship::outbox::Entry;
use crate::relationship::record::{Inbox, Relationship, State};
use crate::retry::LEASE_SECONDS;
use crate::seal::Address;
use crate::store::{Expiring, Job, Tx, UseCase};

/// What a relationship that was offered in a conversation remembers of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offered {
    pub conversation_id: String,
    /// Whether the agreement is in a conversation's log.
    pub is_announced: bool,
    /// When the timer of its announcement fires.
    pub due: Option<Instant>,
}

/// Runs in the Party object. The output is false if the account has no open conversation there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Append {
    pub party: Address,
    customer: Address,
    hold_until: Instant,
    /// The same for every attempt at one message.
    message_id: String,
    preferred_conversation: Option<String>,
    entry_key: Option<String>,
    payload: Payload,
}

impl Append {
    fn new(company: &Company, to: &Relationship, message_id: &str, payload: Payload) -> Self {
        Self {
            party: company.secrets.sealer.party_address(&to.party),
            customer: company.secrets.sealer.customer_address(&to.customer_id),
            hold_until: to.expires_at,
            message_id: message_id.into(),
            preferred_conversation: None,
            entry_key: None,
            payload,
        }
    }

    /// R15.
    pub(crate) fn request(
        company: &Company,
        to: &Relationship,
        entry: &Entry,
        message: Jws,
    ) -> Self {
        let payload = Payload::CompanyRequest {
            relationship_id: to.id.clone(),
            action: entry.claims.action.clone(),
            message,
            content: entry.claims.content.clone(),
        };
        Self { entry_key: Some(entry.key.clone()), ..Self::new(company, to, &entry.id, payload) }
    }

    /// Only into one that is bound to the relationship's account.
    fn conversation(&self, tx: &Tx) -> Result<Option<Conversation>> {
        if !tx.company.config.poppy.enabled {
            return Ok(None);
        }
        let is_open =
            |it: &Conversation| !it.closed && it.customer.as_ref() == Some(&self.customer);
        let preferred = self.preferred_conversation.as_deref().map(|id| Conversation::find(tx, id));
        if let Some(preferred) = preferred.transpose()?.flatten().filter(is_open) {
            return Ok(Some(preferred));
        }
        // A direct conversation is the person's. The agent reads its parent.
        let fits = |it: &Expiring<Conversation>| is_open(&it.value) && it.value.parent.is_none();
        Ok(tx.newest_until("", fits)?.pop().filter(fits).map(|stored| stored.value))
    }
}

impl UseCase for Append {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        // A request's attempts end within the hour.
        let once = Spend::new(tx.company, "append", &[&self.message_id], tx.now.plus_seconds(HOUR));
        if Spend::is_spent(tx, &once.key)? {
            return Ok(true);
        }
        let Some(mut conversation) = self.conversation(tx)? else { return Ok(false) };
        let mut event = conversation.company_message(tx, &Utterance::Vxp(self.payload), json!({}));
        event.unread_entry = self.entry_key;
        event.save(tx)?;
        conversation.hold_until(tx, self.hold_until)?;
        once.run(tx)
    }
}

/// R14. The host signs the agreement, appends [`Self::signed`], and runs [`FinishAnnouncement`].
#[derive(Clone, Debug)]
pub struct Announcement {
    pub relationship: Relationship,
    pub agreement: Unsigned,
}

impl Announcement {
    /// It goes before any request, which the agent could not check without it.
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

pub(super) fn announce_if_owed(tx: &mut Tx, relationship: &mut Relationship) -> Result<()> {
    if Announcement::owed(tx, relationship).is_none() {
        return Ok(());
    }
    set_announcement(tx, relationship, false, Some(tx.now))
}

pub(crate) fn begin_announcement(tx: &mut Tx, key: &str) -> Result<Option<Box<Announcement>>> {
    let Some(mut relationship) = tx.get::<Relationship>(key)? else { return Ok(None) };
    let owed = Announcement::owed(tx, &relationship);
    let lease = owed.as_ref().map(|_| tx.now.plus_seconds(LEASE_SECONDS));
    set_announcement(tx, &mut relationship, false, lease).map(|()| owed)
}

/// One that found no open conversation stays owed, until the agent asks again or a request is sent.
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
