//! The approval page of an offer made in a conversation (R13). It is never handed to the company's own
//! consent page: R13 asks for a code sent to the account's linked channel.

use vxp_relationship::config::language::negotiate;
use vxp_relationship::config::path;
use vxp_relationship::consent::compose::{as_answered, compose};
use vxp_relationship::consent::decision::{Decision, Submission};
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::view::{Status, View};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::oauth::client_cache::KeepClient;
use vxp_relationship::poppy::offer::{DecideOffer, Offer, PARAMETER, ReadOffer, not_found};
use vxp_relationship::seal::{IdKind, Place};

use super::request::{closed_page, decide, request_page};
use super::sign_in::{Step, Steps};
use super::visit::Visit;
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::routes;

pub async fn approval(edge: &Edge, request: &Request) -> Result<Response> {
    if !edge.company.config.poppy.enabled {
        return Err(routes::not_found());
    }
    let id = request.query(PARAMETER).unwrap_or_default();
    let visit = Visit::new(edge, request, path::APPROVAL, Some((PARAMETER, id.clone())))?;
    Ok(respond(&visit, &id).await.unwrap_or_else(|error| match error.code {
        Code::ConsentNotFound => visit.notice_page(404, "offer.unknown"),
        _ => visit.problem(&error),
    }))
}

fn view(edge: &Edge, offer: &Offer, status: Status, wanted: Option<&str>) -> View {
    let config = &edge.company.config;
    compose(config, edge.intl().as_ref(), &offer.request(), status, &[], &negotiate(config, wanted))
}

async fn respond(visit: &Visit<'_>, id: &str) -> Result<Response> {
    let (edge, form) = (visit.edge, visit.form().await?);
    let place = edge.company.secrets.sealer.locate(IdKind::Offer, id).ok_or_else(not_found)?;
    let (offer, status) = edge.customer(&place.address).ask(&ReadOffer(place.key.clone())).await?;
    let view = view(edge, &offer, status, Some(&visit.locale));
    let steps = Steps::new(visit, id).only_for(&offer.customer_id);
    if status != Status::Pending {
        let person = steps.signed_in();
        let view = match offer.answered.filter(|_| person.is_some()) {
            Some(answered) => as_answered(&visit.words(), view, answered),
            None => view,
        };
        return Ok(closed_page(visit, person.as_ref(), &view));
    }
    edge.require_admitted(&offer.asked.client_id).await?;
    let person = match steps.next(form.as_ref()).await? {
        Step::Done(person) | Step::Resumed(person, _) => person,
        Step::Show(page) => return Ok(page),
    };
    match form {
        Some(fields) => {
            let record = async |submission| record(edge, place, &offer, submission).await;
            decide(visit, &person, &view, &fields, record).await
        }
        None => Ok(request_page(visit, 200, &person, &view, &Fields::default(), "")),
    }
}

async fn record(
    edge: &Edge,
    place: Place,
    offer: &Offer,
    submission: Submission,
) -> Result<Decision> {
    let shown = view(edge, offer, Status::Pending, submission.locale());
    let decision = submission.decide(offer.asked.clone(), &shown, edge.now())?;
    if let Some(terms) = decision.terms() {
        // Keep the agent's keys, so that it can answer and revoke while its own server is down.
        let until = edge.now().plus_seconds(terms.limits.duration_seconds);
        let keep = KeepClient { client_id: offer.asked.client_id.clone(), until };
        edge.client_guard(&keep.client_id).ask(&keep).await?;
    }
    edge.customer(&place.address).ask(&DecideOffer { place: place.clone(), decision }).await
}
