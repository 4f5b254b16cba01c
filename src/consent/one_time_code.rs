//! The one-time code that is current for a contact, and the limits on sending and guessing it.
//!
//! Anyone can ask for a code in a person's name. So for ten minutes every message carries the same code,
//! and it works in each browser that asks, also once no more messages are sent. Using it makes room for a
//! new one. Someone who is no customer gets the same treatment, with a code that is never sent.

use serde::{Deserialize, Serialize};

use super::contact::{Contact, ContactKind};
use super::sign_in::{LIFETIME_SECONDS, TRIES_PER_CODE, code_from_random};
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::{Count, Spend};
use crate::jose::from_base64url;
use crate::seal::Sealer;
use crate::store::{Record, Tx, UseCase};

/// The tries shared by all browsers that asked past the limit. It takes five visitors to use them up.
const SHARED_TRIES: u32 = 5 * TRIES_PER_CODE;

#[derive(Serialize, Deserialize)]
struct CurrentCode {
    seed: String,
    times_asked: u32,
}

impl Record for CurrentCode {
    const KIND: &'static str = "code";
}

/// One browser's claim to try a code. It travels sealed in that browser's challenge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// The key of the current code, which also picks its object.
    pub key: String,
    seed: String,
    /// Whether the browser asked within the contact's limit. If so, nobody else can use up its tries.
    has_own_tries: bool,
}

impl Ticket {
    /// The ticket for a challenge whose code no other browser has.
    pub(super) fn unshared(challenge_id: &str) -> Self {
        Self { key: challenge_id.into(), seed: challenge_id.into(), has_own_tries: true }
    }

    /// A name for the code that does not reveal it.
    pub(super) fn code_id(&self, sealer: &Sealer) -> String {
        sealer.hash("id of a code", &[&self.seed])
    }

    /// Derives the code from the seed with the sealing key. The code itself is stored nowhere.
    pub fn code(&self, sealer: &Sealer) -> Result<String> {
        let hash = from_base64url(&sealer.hash("digits of a code", &[&self.seed]));
        let bytes = hash.as_deref().and_then(<[u8]>::first_chunk);
        let bytes = bytes.ok_or_else(|| Error::internal("a hash is too short"))?;
        Ok(code_from_random(u64::from_be_bytes(*bytes)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Message {
    First,
    Repeat,
    /// No message is sent, because the contact has had as many as its limit allows.
    Withheld,
}

/// Gives a ticket for the current code, and says whether to send that code.
#[derive(Serialize, Deserialize)]
pub struct AskForCode {
    pub key: String,
}

impl AskForCode {
    /// Each `page` has its own codes. All spellings of a customer's phone share one, as do those of their email.
    pub fn new(sealer: &Sealer, page: &str, contact: &Contact, customer_id: Option<&str>) -> Self {
        let key = match (customer_id, contact.kind) {
            (Some(id), ContactKind::Email) => sealer.hash("code by email", &[page, id]),
            (Some(id), ContactKind::Phone) => sealer.hash("code by phone", &[page, id]),
            (None, _) => sealer.hash("code for nobody", &[page, &contact.value]),
        };
        Self { key }
    }
}

impl UseCase for AskForCode {
    type Output = (Ticket, Message);

    fn run(self, tx: &mut Tx) -> Result<(Ticket, Message)> {
        let limit = tx.company.config.rate_limits.sends_per_contact;
        if limit == 0 {
            let refusal = Code::RateLimited.because("too many codes for this contact");
            return Err(refusal.retry_after(LIFETIME_SECONDS));
        }
        let (mut current, until) = match tx.get_expiring::<CurrentCode>(&self.key)? {
            Some(stored) => stored,
            None => {
                let fresh = CurrentCode { seed: tx.random(), times_asked: 0 };
                (fresh, tx.now.plus_seconds(LIFETIME_SECONDS))
            }
        };
        let message = match current.times_asked {
            0 => Message::First,
            times if times < limit => Message::Repeat,
            _ => Message::Withheld,
        };
        current.times_asked = current.times_asked.saturating_add(1);
        tx.put_expiring(&self.key, &current, until)?;
        let has_own_tries = message != Message::Withheld;
        Ok((Ticket { key: self.key, seed: current.seed, has_own_tries }, message))
    }
}

fn shared_tries(company: &Company, key: &str) -> Count {
    Count::new(company, "shared tries for this contact", &[key], SHARED_TRIES)
}

/// Counts a guess against the tries that browsers share. If the output is false, no guess is right.
#[derive(Serialize, Deserialize)]
pub struct ShareTry {
    pub ticket: Ticket,
    pub visitor: String,
}

impl UseCase for ShareTry {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        let Ticket { key, seed, has_own_tries } = &self.ticket;
        if *has_own_tries {
            return Ok(true);
        }
        let what = "tries of this code by this visitor";
        let visitors_share = Count::new(tx.company, what, &[seed, &self.visitor], TRIES_PER_CODE);
        Ok(visitors_share.allows(tx)? && shared_tries(tx.company, key).allows(tx)?)
    }
}

/// Uses up a code that was typed correctly, and starts its contact's limits anew. The output is false if
/// another browser has used it. The same browser may send it twice: by a double click, or from two tabs
/// that were sent the same code.
#[derive(Serialize, Deserialize)]
pub struct UseCode {
    pub ticket: Ticket,
    /// A keyed hash of the browser's cookie.
    pub browser: String,
}

impl UseCase for UseCode {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        let Ticket { key, seed, .. } = self.ticket;
        if let Some((current, until)) = tx.get_expiring::<CurrentCode>(&key)?
            && current.seed == seed
        {
            tx.delete_expiring::<CurrentCode>(&key, until)?;
            shared_tries(tx.company, &key).reset(tx)?;
        }
        let until = tx.now.plus_seconds(LIFETIME_SECONDS);
        let code = Spend::new(tx.company, "sign-in code", &[&seed], until);
        let in_this_browser = code.spent_on(tx.company, &self.browser);
        if code.run(tx)? {
            return in_this_browser.run(tx);
        }
        Spend::is_spent(tx, &in_this_browser.key)
    }
}
