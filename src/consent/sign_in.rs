//! Signing in to a hosted page with a one-time code (O1).
//!
//! How far a browser has come travels with it, sealed and bound to that browser and to what it signs in
//! for. So whoever else holds the link shares nothing with the person.

use serde::{Deserialize, Serialize};

use super::contact::{CODE_DIGITS, ContactKind};
use super::one_time_code::Ticket;
use crate::clock::{Instant, MINUTE};
use crate::company::Company;
use crate::config::Config;
use crate::error::Result;
use crate::guard::Spend;
use crate::seal::{Sealer, same_secret};

/// How long a code, and then a sign-in, lasts. A counter must outlive the code whose tries it counts.
pub const LIFETIME_SECONDS: u64 = 10 * MINUTE;
pub const TRIES_PER_CODE: u32 = 5;

const PREFIX: &str = "sgn_";
/// Every sealed state has this size, so that it does not reveal whether it names a customer.
const PADDED_BYTES: usize = 1280;

/// Checks a post's origin by Fetch Metadata, or else by `Origin`. A page without a referrer posts
/// `Origin: null`, and other clients send neither: for those the form's token decides alone.
pub fn may_be_same_origin(config: &Config, fetch_site: Option<&str>, origin: Option<&str>) -> bool {
    match (fetch_site, origin) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin == "null" || origin == config.issuer_parts().0,
        (None, None) => true,
    }
}

/// O1: a phone or email that several accounts share links none of them.
pub fn sole_customer(mut customer_ids: Vec<String>) -> Option<String> {
    customer_ids.dedup();
    customer_ids.pop().filter(|_| customer_ids.is_empty())
}

pub fn code_from_random(random: u64) -> String {
    format!("{:0CODE_DIGITS$}", random % 10u64.pow(CODE_DIGITS as u32))
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenge {
    /// The challenge's id, which names the counter of its tries.
    pub id: String,
    /// The customer who was sent the code. With `None`, no code was sent and every guess is wrong.
    customer_id: Option<String>,
    channel: ContactKind,
    code_hash: String,
    #[serde(default)]
    ticket: Option<Ticket>,
    /// The phone or email that the person typed.
    #[doc(hidden)]
    #[serde(default)]
    pub contact: String,
    /// The name and value of the button that the person pressed after their last sign-in had ended.
    #[doc(hidden)]
    #[serde(default)]
    pub errand: Option<(String, String)>,
}

impl Challenge {
    #[doc(hidden)]
    #[must_use]
    pub fn with_ticket(self, ticket: Ticket) -> Self {
        Self { ticket: Some(ticket), ..self }
    }

    #[doc(hidden)]
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone().unwrap_or_else(|| Ticket::unshared(&self.id))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignedIn {
    pub customer_id: String,
    channel: ContactKind,
    /// The phone or email that the person typed, by which the pages name the account.
    #[doc(hidden)]
    #[serde(default)]
    pub contact: String,
    #[serde(default)]
    code_id: String,
}

impl SignedIn {
    /// How the person signed in, as the evidence of a decision names it.
    pub fn method(&self) -> &'static str {
        match self.channel {
            ContactKind::Email => "otp_email",
            ContactKind::Phone => "otp_phone",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    Challenged(Challenge),
    SignedIn(SignedIn),
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    binding: String,
    expires_at: Instant,
    progress: Progress,
    padding: String,
}

/// The token that a browser's forms carry. Another site can read neither it nor the cookie behind it.
pub fn form_token(sealer: &Sealer, browser: &str) -> String {
    sealer.hash("form", &[browser])
}

/// One browser signing in for one thing.
pub struct SignIn<'a> {
    pub sealer: &'a Sealer,
    /// The random value of the browser's cookie.
    pub browser: &'a str,
    /// What the browser signs in for, such as one request for consent.
    pub purpose: &'a str,
    pub now: Instant,
}

impl SignIn<'_> {
    pub fn challenge(
        &self,
        id: String,
        customer_id: Option<String>,
        channel: ContactKind,
        code: &str,
    ) -> Challenge {
        Challenge {
            code_hash: self.code_hash(&id, code),
            id,
            customer_id,
            channel,
            ticket: None,
            contact: String::new(),
            errand: None,
        }
    }

    /// Checks a typed code. The caller must count the try before this, and use the code up after it.
    pub fn answer(&self, challenge: &Challenge, code: &str) -> Option<SignedIn> {
        let is_right = same_secret(&challenge.code_hash, &self.code_hash(&challenge.id, code));
        let customer_id = challenge.customer_id.clone().filter(|_| is_right)?;
        Some(SignedIn {
            customer_id,
            channel: challenge.channel,
            contact: challenge.contact.clone(),
            code_id: challenge.ticket().code_id(self.sealer),
        })
    }

    /// The mark that signing out leaves, so that a copy of the cookie stops working too. It outlasts
    /// a sign-in made by sending the same code again.
    #[doc(hidden)]
    pub fn sign_out_mark(&self, company: &Company, person: &SignedIn) -> Spend {
        let until = self.now.plus_seconds(2 * LIFETIME_SECONDS);
        Spend::new(company, "signed out", &[self.browser, &person.code_id], until)
    }

    pub fn seal(&self, progress: Progress) -> Result<String> {
        let expires_at = self.now.plus_seconds(LIFETIME_SECONDS);
        let bare = Sealed { binding: self.binding(), expires_at, progress, padding: String::new() };
        let bytes = serde_json::to_vec(&bare).map_or(0, |json| json.len());
        let padding = " ".repeat(PADDED_BYTES.saturating_sub(bytes));
        self.sealer.seal(PREFIX, &Sealed { padding, ..bare })
    }

    /// Opens a sealed state. Gives `None` if it is expired, forged, or for another browser or purpose.
    pub fn open(&self, text: &str) -> Option<Progress> {
        let sealed: Sealed = self.sealer.open(PREFIX, text)?;
        (same_secret(&sealed.binding, &self.binding()) && self.now < sealed.expires_at)
            .then_some(sealed.progress)
    }

    fn binding(&self) -> String {
        self.sealer.hash("sign-in", &[self.browser, self.purpose])
    }

    fn code_hash(&self, id: &str, code: &str) -> String {
        self.sealer.hash("one-time code", &[id, code])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::company::MAX_CUSTOMER_ID_CHARS;
    use crate::testing::company;

    fn sign_in(sealer: &Sealer) -> SignIn<'_> {
        SignIn { sealer, browser: "person", purpose: "consent", now: Instant(0) }
    }

    fn challenge(sign_in: &SignIn, customer: Option<&str>) -> Challenge {
        let id = sign_in.sealer.hash("id", &[]);
        sign_in
            .challenge(id.clone(), customer.map(Into::into), ContactKind::Phone, "123456")
            .with_ticket(Ticket::unshared(&id))
    }

    #[test]
    fn progress_opens_only_in_its_browser_for_its_purpose_in_time() {
        let sealer = company().secrets.sealer;
        let person = sign_in(&sealer);
        let progress = Progress::Challenged(challenge(&person, Some("cus_a")));
        let sealed = person.seal(progress.clone()).unwrap();
        assert_eq!(person.open(&sealed), Some(progress));
        assert_eq!(SignIn { browser: "agent", ..person }.open(&sealed), None);
        assert_eq!(SignIn { purpose: "another", ..person }.open(&sealed), None);
        let now = Instant::from_seconds(LIFETIME_SECONDS);
        assert_eq!(SignIn { now, ..person }.open(&sealed), None);
    }

    #[test]
    fn only_a_customer_with_the_right_code_signs_in() {
        let sealer = company().secrets.sealer;
        let person = sign_in(&sealer);
        let sent = challenge(&person, Some("cus_a"));
        assert_eq!(person.answer(&sent, "123456").unwrap().customer_id, "cus_a");
        assert_eq!(person.answer(&sent, "123457"), None);
        assert_eq!(person.answer(&challenge(&person, None), "123456"), None);
    }

    #[test]
    fn a_challenge_has_one_length_whoever_it_names() {
        let sealer = company().secrets.sealer;
        let person = sign_in(&sealer);
        let length = |customer| {
            person.seal(Progress::Challenged(challenge(&person, customer))).unwrap().len()
        };
        let longest = "\u{1}".repeat(MAX_CUSTOMER_ID_CHARS);
        assert_eq!(length(None), length(Some("c")));
        assert_eq!(length(None), length(Some(&longest)));
    }

    #[test]
    fn a_shared_contact_names_nobody() {
        let sole = |ids: &[&str]| sole_customer(ids.iter().map(|id| id.to_string()).collect());
        assert_eq!(sole(&["a", "a"]).as_deref(), Some("a"));
        assert_eq!((sole(&[]), sole(&["a", "b", "a"])), (None, None));
    }
}
