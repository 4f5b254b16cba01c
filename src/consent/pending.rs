//! A request in its Consent object: it waits, takes one decision, and is then forgotten.

use serde::{Deserialize, Serialize};

use super::decision::{Answered, Decision};
use super::request::{ConsentRequest, UserCode};
use super::view::Status;
use crate::clock::{HOUR, Instant, MINUTE};
use crate::company::Company;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::oauth::details::Details;
use crate::oauth::device::{INTERVAL_SECONDS, LIFETIME_SECONDS};
use crate::retry::LEASE_SECONDS;
use crate::seal::{Address, Place};
use crate::store::{Job, Record, Tx, UseCase};

/// An approval at the last moment can still be redeemed at the next poll.
const REDEEM_GRACE_SECONDS: u64 = 2 * MINUTE;
/// A client whose clock runs fast is not told to slow down.
const POLL_TOLERANCE_SECONDS: u64 = 1;
/// How long the object holds a request. It outlives its expiry, to tell a late visitor so.
pub(crate) const HELD_SECONDS: u64 = LIFETIME_SECONDS + HOUR;
/// The object holds one request.
const KEY: &str = "";

/// The name of the request's object: a keyed hash, so that the user code is stored nowhere.
pub fn object_name(company: &Company, user_code: &UserCode) -> String {
    company.secrets.sealer.hash("consent", &[user_code.as_str()])
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    pub client_id: String,
    pub client_name: Option<String>,
    pub inbox_uri: Option<String>,
    pub details: Details,
    pub created_at: Instant,
}

impl Asked {
    fn expires_at(&self) -> Instant {
        self.created_at.plus_seconds(LIFETIME_SECONDS)
    }

    pub(super) fn redeem_by(&self) -> Instant {
        self.expires_at().plus_seconds(REDEEM_GRACE_SECONDS)
    }

    /// The request, cut down to what the configuration still offers. It may have changed since the
    /// agent asked.
    pub(crate) fn within(&self, config: &Config) -> Self {
        Self { details: self.details.within(config), ..self.clone() }
    }

    pub fn request(&self, user_code: Option<UserCode>) -> ConsentRequest {
        ConsentRequest {
            user_code,
            client_id: self.client_id.clone(),
            client_name: self.client_name.clone(),
            details: self.details.clone(),
            created_at: self.created_at,
            expires_at: self.expires_at(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Pending {
    asked: Asked,
    next_poll: Instant,
    wrong_account_tried: bool,
    outcome: Option<Outcome>,
    #[serde(default)]
    answered: Option<Answered>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub place: Place,
    approved: bool,
    /// The decision is held here until the Customer object has it, so that a crash between the two
    /// loses nothing.
    pub uncopied: Option<Decision>,
}

impl Record for Pending {
    const KIND: &'static str = "consent";
}

pub fn not_found() -> Error {
    Code::ConsentNotFound.because("no request has this user code")
}

impl Pending {
    fn load(tx: &Tx) -> Result<Option<Self>> {
        Ok(tx.get_expiring(KEY)?.map(|(pending, _)| pending))
    }

    fn save(&self, tx: &mut Tx) -> Result<()> {
        tx.put_expiring(KEY, self, self.asked.created_at.plus_seconds(HELD_SECONDS))
    }

    fn status(&self, tx: &Tx) -> Status {
        match self.outcome {
            Some(_) => Status::Decided,
            None if tx.now >= self.asked.expires_at() => Status::Expired,
            None if self.asked.details.within(&tx.company.config).is_empty() => Status::Expired,
            None => Status::Pending,
        }
    }
}

pub fn require_pending(status: Status) -> Result<()> {
    match status {
        Status::Pending => Ok(()),
        Status::Decided => Err(Code::AlreadyDecided.because("this request has been decided")),
        Status::Expired => Err(Code::ConsentExpired.because("this request has expired")),
        Status::WrongAccount => Err(wrong_account()),
    }
}

pub(crate) fn declined() -> Error {
    Code::AccessDenied.because("the person declined")
}

fn wrong_account() -> Error {
    Code::InvalidAuthorizationDetails
        .because("O2: a capability's identifier is not of the account that signed in")
}

/// The output is false if another request holds this user code.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenConsent(pub Asked);

impl UseCase for OpenConsent {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        if Pending::load(tx)?.is_some() {
            return Ok(false);
        }
        Pending {
            asked: self.0,
            next_poll: tx.now,
            wrong_account_tried: false,
            outcome: None,
            answered: None,
        }
        .save(tx)?;
        Ok(true)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadConsent;

impl UseCase for ReadConsent {
    type Output = (Asked, Status);

    fn run(self, tx: &mut Tx) -> Result<Self::Output> {
        let pending = Pending::load(tx)?.ok_or_else(not_found)?;
        let status = pending.status(tx);
        Ok((pending.asked.within(&tx.company.config), status))
    }
}

/// Gives what was decided, if the customer at this address decided it.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct ReadAnswered(pub Address);

impl UseCase for ReadAnswered {
    type Output = Option<Answered>;

    fn run(self, tx: &mut Tx) -> Result<Option<Answered>> {
        let Pending { outcome, answered, .. } = Pending::load(tx)?.ok_or_else(not_found)?;
        Ok(answered.filter(|_| outcome.is_some_and(|it| it.place.address == self.0)))
    }
}

/// Records the decision. A request takes only one.
#[derive(Serialize, Deserialize)]
pub struct Decide(pub Decision);

impl UseCase for Decide {
    type Output = Outcome;

    fn run(mut self, tx: &mut Tx) -> Result<Outcome> {
        let mut pending = Pending::load(tx)?.ok_or_else(not_found)?;
        require_pending(pending.status(tx))?;
        self.0.note_meanings(&tx.company.config);
        self.0.cause = tx.context.as_ref().map(|context| context.cause.clone());
        pending.answered = Some(self.0.answered());
        let place = Place { address: self.0.address(tx.company), key: tx.new_key() };
        let outcome =
            Outcome { place, approved: self.0.granted().is_some(), uncopied: Some(self.0) };
        pending.outcome = Some(outcome.clone());
        tx.schedule(Job::CopyDecision, tx.now.plus_seconds(LEASE_SECONDS))?;
        pending.save(tx)?;
        Ok(outcome)
    }
}

/// The decision that the customer's object still lacks, if any. The timer is set again until it has it.
pub(crate) fn retry_copy(tx: &mut Tx) -> Result<Option<Outcome>> {
    let outcome = Pending::load(tx)?.and_then(|pending| pending.outcome);
    let Some(outcome) = outcome.filter(|it| it.uncopied.is_some()) else { return Ok(None) };
    tx.schedule(Job::CopyDecision, tx.now.plus_seconds(LEASE_SECONDS))?;
    Ok(Some(outcome))
}

#[derive(Serialize, Deserialize)]
pub enum NoteConsent {
    /// The Customer object has the decision.
    Copied,
    /// Another account tried to approve. The agent is told (O2), and the request stays open for the right account.
    WrongAccount,
}

impl UseCase for NoteConsent {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let mut pending = Pending::load(tx)?.ok_or_else(not_found)?;
        match (self, &mut pending.outcome) {
            (Self::Copied, Some(outcome)) => outcome.uncopied = None,
            (Self::Copied, None) => {}
            (Self::WrongAccount, _) => pending.wrong_account_tried = true,
        }
        pending.save(tx)
    }
}

/// Polls with the device code that was created at this time (RFC 8628 §3.5). The inner error is the
/// agent's answer: an outer one would undo the record of the poll.
#[derive(Serialize, Deserialize)]
pub struct Poll(pub Instant);

impl UseCase for Poll {
    type Output = Result<Outcome>;

    fn run(self, tx: &mut Tx) -> Result<Self::Output> {
        let expired = || Code::ExpiredToken.because("the device code has expired");
        let mut pending =
            Pending::load(tx)?.filter(|it| it.asked.created_at == self.0).ok_or_else(expired)?;
        let answer = match &pending.outcome {
            // A denial is evidence too, so the agent hears of it only once the customer has it.
            Some(outcome) if outcome.approved || outcome.uncopied.is_some() => {
                return Ok(Ok(outcome.clone()));
            }
            Some(_) => return Err(declined()),
            None if pending.wrong_account_tried => return Err(wrong_account()),
            None if pending.status(tx) == Status::Expired => return Err(expired()),
            None if tx.now < pending.next_poll => {
                return Err(Code::SlowDown
                    .because(format!("poll every {INTERVAL_SECONDS} seconds at most")));
            }
            None => Code::AuthorizationPending.because("the person has not decided yet"),
        };
        pending.next_poll = tx.now.plus_seconds(INTERVAL_SECONDS - POLL_TOLERANCE_SECONDS);
        pending.save(tx)?;
        Ok(Err(answer))
    }
}
