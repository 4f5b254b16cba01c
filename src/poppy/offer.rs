//! An offer of a relationship (R12), and the person's decision on it (R13). It is kept with the customer,
//! so checking the sign-in, fixing the decision and starting the relationship are one transaction.

use serde::{Deserialize, Serialize};

use super::respond::Respond;
use crate::clock::{HOUR, MINUTE};
use crate::config::path;
use crate::consent::decision::{Answered, Decision};
use crate::consent::pending::{Asked, require_pending};
use crate::consent::request::ConsentRequest;
use crate::consent::view::Status;
use crate::error::{Code, Error, Result};
use crate::oauth::details::Details;
use crate::oauth::terms::{SomeLimits, Terms};
use crate::outbox::announcement::announce_if_owed;
use crate::outbox::payload::Payload;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::{Inbox, Offered, Relationship};
use crate::seal::{IdKind, Party, Place};
use crate::store::{Record, Tx, UseCase};

pub(super) const LIFETIME_SECONDS: u64 = 15 * MINUTE;
/// The query parameter of the approval page.
pub const PARAMETER: &str = "offer";

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub customer_id: String,
    pub asked: Asked,
    sub: String,
    sign_in_key: String,
    conversation_id: String,
    is_decided: bool,
    #[doc(hidden)]
    #[serde(default)]
    pub answered: Option<Answered>,
}

impl Record for Offer {
    const KIND: &'static str = "offer";
}

pub fn not_found() -> Error {
    Code::ConsentNotFound.because("there is no such offer")
}

impl Offer {
    pub(super) fn make(
        tx: &mut Tx,
        to: &Respond,
        sign_in: Delegation,
        actions: &[String],
    ) -> Result<Payload> {
        let terms = Terms::asked(&tx.company.config, actions, SomeLimits::default())?;
        let offer = Self {
            customer_id: sign_in.customer_id,
            asked: Asked {
                client_id: sign_in.client_id,
                client_name: sign_in.client_name,
                inbox_uri: None,
                details: Details { relationship: Some(terms.clone()), ..Details::default() },
                created_at: tx.now,
            },
            sub: to.party.sub.clone(),
            sign_in_key: sign_in.key,
            conversation_id: to.conversation_id.clone(),
            is_decided: false,
            answered: None,
        };
        let key = tx.new_key();
        offer.save(tx, &key)?;
        let id = tx.company.secrets.sealer.id(IdKind::Offer, &to.sign_in.address, &key)?;
        Ok(Payload::RelationshipOffer {
            approval_url: format!("{}?{PARAMETER}={id}", tx.company.config.url(path::APPROVAL)),
            actions: terms.actions,
            limits: terms.limits,
        })
    }

    /// Stores the offer past its expiry, so that a late visitor can be told that it was decided.
    fn save(&self, tx: &mut Tx, key: &str) -> Result<()> {
        tx.put_expiring(key, self, self.asked.created_at.plus_seconds(HOUR))
    }

    /// The offer as a request for consent. It has no user code, because its link identifies it.
    pub fn request(&self) -> ConsentRequest {
        let expires_at = self.asked.created_at.plus_seconds(LIFETIME_SECONDS);
        ConsentRequest { expires_at, ..self.asked.request(None) }
    }
}

pub type OfferKey = String;

#[derive(Serialize, Deserialize)]
pub struct ReadOffer(pub OfferKey);

impl UseCase for ReadOffer {
    type Output = (Offer, Status);

    fn run(self, tx: &mut Tx) -> Result<(Offer, Status)> {
        let (mut offer, _) = tx.get_expiring::<Offer>(&self.0)?.ok_or_else(not_found)?;
        offer.asked = offer.asked.within(&tx.company.config);
        // R13: an offer ends with the sign-in that asked for it.
        let has_ended = tx.now >= offer.request().expires_at
            || Delegation::live(tx, &offer.sign_in_key)?.is_none()
            || offer.asked.details.is_empty();
        let status = match (offer.is_decided, has_ended) {
            (true, _) => Status::Decided,
            (false, true) => Status::Expired,
            (false, false) => Status::Pending,
        };
        Ok((offer, status))
    }
}

#[derive(Serialize, Deserialize)]
pub struct DecideOffer {
    pub place: Place,
    pub decision: Decision,
}

impl UseCase for DecideOffer {
    type Output = Decision;

    fn run(self, tx: &mut Tx) -> Result<Decision> {
        let Self { place, mut decision } = self;
        decision.note_meanings(&tx.company.config);
        let (offer, status) = ReadOffer(place.key.clone()).run(tx)?;
        require_pending(status)?;
        if decision.address(tx.company) != place.address {
            return Err(not_found());
        }
        Offer { is_decided: true, answered: Some(decision.answered()), ..offer.clone() }
            .save(tx, &place.key)?;

        let place = Place { key: tx.new_key(), ..place };
        let mut sign_in = Delegation::live(tx, &offer.sign_in_key)?.ok_or_else(not_found)?;
        if let Some(terms) = decision.terms() {
            let party = Party { client_id: offer.asked.client_id, sub: offer.sub };
            let conversation_id = offer.conversation_id;
            let inbox =
                Inbox::Conversation(Offered { conversation_id, is_announced: false, due: None });
            let mut relationship =
                Relationship::start(tx, &place, &sign_in, party, inbox, terms, &decision)?;
            announce_if_owed(tx, &mut relationship)?;
            // Extend the sign-in to the relationship's end, since the agent needs it to read and to
            // answer.
            sign_in.expires_at = sign_in.expires_at.max(relationship.expires_at);
            tx.put(&sign_in.key, &sign_in)?;
        }
        decision.keep(tx, &place.key, Some(sign_in.id))
    }
}
