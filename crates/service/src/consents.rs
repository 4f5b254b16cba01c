//! Finding, showing and deciding a request for consent, for the company's API and the hosted page alike.

use futures_util::future::{try_join, try_join_all};
use vxp_relationship::config::language::negotiate;
use vxp_relationship::consent::calls::DescribeResource;
use vxp_relationship::consent::compose::{already_connected, as_answered, compose};
use vxp_relationship::consent::decision::{Decision, Submission, shown_to};
use vxp_relationship::consent::pending;
use vxp_relationship::consent::pending::{
    Asked, Decide, NoteConsent, Outcome, ReadAnswered, ReadConsent,
};
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::consent::view::{Status, View};
use vxp_relationship::consent::words::Words;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::guard::Count;
use vxp_relationship::lifecycle::approve::RecordDecision;
use vxp_relationship::relationship::delegation::IsConnected;

use crate::backend;
use crate::deployment::Edge;
use crate::objects::{Remote, class};

pub struct Consent<'a> {
    edge: &'a Edge,
    object: Remote<class::Consent>,
    pub user_code: UserCode,
    pub asked: Asked,
    pub status: Status,
}

impl<'a> Consent<'a> {
    /// Finds the request that has this user code. A code that is not found is counted against `misses`.
    pub async fn find(edge: &'a Edge, typed_code: &str, misses: Count) -> Result<Self> {
        edge.count(&misses).await?;
        let user_code = UserCode::parse(typed_code).ok_or_else(pending::not_found)?;
        let consent = Self::open(edge, user_code).await?;
        edge.refund(misses).await?;
        Ok(consent)
    }

    /// Opens a request without counting a miss. Use it only for a caller who cannot be guessing codes.
    pub async fn open(edge: &'a Edge, user_code: UserCode) -> Result<Self> {
        let object = edge.consent(pending::object_name(&edge.company, &user_code));
        let (asked, status) = object.ask(&ReadConsent).await?;
        Ok(Self { edge, object, user_code, asked, status })
    }

    /// Describes the request's resources, or gives `None` if any of them is not this customer's (O2).
    async fn resources(&self, customer_id: &str, locale: &str) -> Result<Option<Vec<String>>> {
        let calls = self.asked.details.capability_lines().map(|(capability, entry)| {
            let identifier = &entry.identifier;
            backend::call(
                self.edge,
                DescribeResource { customer_id, capability, identifier, locale },
            )
        });
        Ok(try_join_all(calls).await?.into_iter().map(|described| described.description).collect())
    }

    /// The view of someone who has not signed in. It tells nothing of any account, so a resource is
    /// named by its identifier. `wanted` is a language tag or an `Accept-Language` header.
    pub fn bare_view(&self, wanted: Option<&str>) -> View {
        self.compose(self.status, &[], &negotiate(&self.edge.company.config, wanted))
    }

    fn compose(&self, status: Status, resources: &[String], locale: &str) -> View {
        let request = self.asked.request(Some(self.user_code.clone()));
        let config = &self.edge.company.config;
        compose(config, self.edge.intl().as_ref(), &request, status, resources, locale)
    }

    /// What this customer is shown.
    pub async fn view(&self, customer_id: &str, wanted: Option<&str>) -> Result<View> {
        let (config, sealer) = (&self.edge.company.config, &self.edge.company.secrets.sealer);
        let intl = self.edge.intl();
        let words = Words { config, intl: intl.as_ref(), locale: &negotiate(config, wanted) };
        let address = sealer.customer_address(customer_id);
        let view = match self.status {
            Status::Pending => self.pending_view(&words, customer_id).await?,
            Status::Decided => match self.object.ask(&ReadAnswered(address)).await? {
                Some(answered) => as_answered(&words, self.bare_view(wanted), answered),
                None => self.bare_view(wanted),
            },
            Status::Expired | Status::WrongAccount => self.bare_view(wanted),
        };
        Ok(shown_to(sealer, customer_id, view))
    }

    async fn pending_view(&self, words: &Words<'_>, customer_id: &str) -> Result<View> {
        self.edge.require_admitted(&self.asked.client_id).await?;
        let address = self.edge.company.secrets.sealer.customer_address(customer_id);
        let is_connected = IsConnected { client_id: self.asked.client_id.clone() };
        let (resources, is_connected) = try_join(
            self.resources(customer_id, words.locale),
            self.edge.customer(&address).ask(&is_connected),
        )
        .await?;
        let view = |status, resources| self.compose(status, resources, words.locale);
        Ok(match &resources {
            None => view(Status::WrongAccount, &[]),
            Some(it) if is_connected => already_connected(words, view(Status::Pending, it)),
            Some(it) => view(Status::Pending, it),
        })
    }

    /// Records the decision, and returns once the customer's object has it.
    pub async fn decide(&self, mut submission: Submission, replace: bool) -> Result<Decision> {
        pending::require_pending(self.status)?;
        submission.require_same_account(&self.edge.company.secrets.sealer)?;
        let view = match self.view(&submission.customer_id, submission.locale()).await {
            // A denial grants nothing, so it needs no backend. Its evidence says that the view is
            // unconfirmed.
            Err(error) if error.code == Code::BackendUnavailable && !submission.approved => {
                let view = self.bare_view(submission.locale());
                submission.view_id = None;
                view
            }
            view => view?,
        };
        if view.status == Status::WrongAccount && submission.approved {
            self.object.ask(&NoteConsent::WrongAccount).await?;
        }
        let decision =
            submission.decide(self.asked.clone(), &view, self.edge.now())?.replacing(replace);
        let outcome = self.object.ask(&Decide(decision.clone())).await?;
        Ok(copy_to_customer(self.edge, &self.object, &outcome).await?.unwrap_or(decision))
    }
}

/// Copies the decision to the customer's object. Gives `None` if it was copied before.
pub async fn copy_to_customer(
    edge: &Edge,
    consent: &Remote<class::Consent>,
    outcome: &Outcome,
) -> Result<Option<Decision>> {
    let Some(decision) = outcome.uncopied.clone() else { return Ok(None) };
    let record = RecordDecision { place: outcome.place.clone(), decision };
    let recorded = edge.customer(&outcome.place.address).ask(&record).await?;
    consent.ask(&NoteConsent::Copied).await?;
    Ok(Some(recorded))
}
