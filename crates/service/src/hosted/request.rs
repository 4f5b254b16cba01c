//! The request that a signed-in person is shown, their answer to it, and the outcome.

use maud::html;
use serde_json::json;
use vxp_relationship::consent::compose::asides;
use vxp_relationship::consent::decision::{Decision, Submission};
use vxp_relationship::consent::form::{ConsentChoice, Fields};
use vxp_relationship::consent::render;
use vxp_relationship::consent::sign_in::SignedIn;
use vxp_relationship::consent::view::{Status, View};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::json::{members, merged, parse_own};

use super::page::SHOW_AGAIN;
use super::sign_in::Steps;
use super::visit::Visit;
use crate::http::Response;

/// Whether the form is a denial, from the plain card or from the element.
pub fn is_denial(fields: &Fields) -> bool {
    match fields.get("consent") {
        Some(json) => parse_own(json.as_bytes()).is_ok_and(|it: ConsentChoice| !it.approved),
        None => fields.get("decision") == Some("deny"),
    }
}

/// Reads the person's answer, and calls `record` to store the decision.
pub async fn decide(
    visit: &Visit<'_>,
    person: &SignedIn,
    view: &View,
    fields: &Fields,
    record: impl AsyncFnOnce(Submission) -> Result<Decision>,
) -> Result<Response> {
    let Some(prompt) = &view.prompt else { return Ok(visit.reload()) };
    let ask_again =
        |status, problem| Ok(request_page(visit, status, person, view, fields, problem));
    if fields.get(SHOW_AGAIN).is_some() {
        return ask_again(200, "");
    }
    // The element posts a finished choice in `consent`, so there is no form to read.
    let answer = match fields.get("consent") {
        Some(json) => parse_own(json.as_bytes()).map_err(|_| prompt.unsent.as_str()),
        None => ConsentChoice::read(prompt, fields),
    };
    let ConsentChoice { approved, relationship, view_id } = match answer {
        Ok(answer) => answer,
        Err(problem) => return ask_again(400, problem),
    };
    let submission = Submission {
        evidence: members([("method", person.method().into())]),
        customer_id: person.customer_id.clone(),
        approved,
        relationship: json!(relationship),
        view_id: Some(view_id),
    };
    match record(submission).await {
        Ok(decision) => {
            let granted = decision.granted();
            let with_relationship = granted.is_some_and(|details| details.relationship.is_some());
            let card = render::outcome(&view.locale, prompt, granted.is_some(), with_relationship);
            let outcome = if granted.is_some() { &prompt.approved } else { &prompt.denied };
            Ok(visit.page(200, &outcome.title, card))
        }
        Err(error) => match error.code {
            Code::InvalidRequest => ask_again(error.status, &prompt.unsent),
            Code::ViewChanged => ask_again(error.status, &prompt.changed),
            Code::AlreadyDecided | Code::ConsentExpired | Code::InvalidAuthorizationDetails => {
                Ok(visit.reload())
            }
            _ => Err(error),
        },
    }
}

/// The card is rendered here, and again by the element once its wasm has loaded.
pub fn request_page(
    visit: &Visit,
    status: u16,
    person: &SignedIn,
    view: &View,
    form: &Fields,
    problem: &str,
) -> Response {
    let asides = asides(&visit.words(), view.status, Some(&person.contact));
    let card = render::screen_with(view, &asides, None, form, problem);
    let element = html! { vxp-consent view=(merged(json!(view), json!(asides))) { (card) } };
    let content = html! {
        (visit.post_form(element))
        (Steps::restart_link(visit, "contact.other_account"))
    };
    visit.page_with_choices(status, &view.title, content)
}

pub fn closed_page(visit: &Visit, person: Option<&SignedIn>, view: &View) -> Response {
    let asides = asides(&visit.words(), view.status, person.map(|it| it.contact.as_str()));
    let content = html! {
        (render::screen_with(view, &asides, None, &Fields::default(), ""))
        @if view.status == Status::WrongAccount {
            (Steps::restart_link(visit, "contact.other_account"))
        }
    };
    visit.page(200, &view.title, content)
}
