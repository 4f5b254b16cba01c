//! The hosted consent page (RFC 8628 §3.3): the user code, signing in, the request, the outcome.

use maud::html;
use serde_json::{Map, json};
use url::Url;
use vxp_relationship::company::path;
use vxp_relationship::consent::decision::Submission;
use vxp_relationship::consent::form::{Answer, Fields};
use vxp_relationship::consent::pending::not_found;
use vxp_relationship::consent::render;
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::consent::sign_in::SignedIn;
use vxp_relationship::consent::view::{Status, View};
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::json::parse_object;

use super::page::Field;
use super::sign_in::{Step, Steps};
use super::visit::Visit;
use crate::consents::Consent;
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::routes::method_not_allowed;

const USER_CODE: Field = Field { name: "user_code", autocomplete: "off", inputmode: "text" };

pub async fn consent(edge: &Edge, request: &Request) -> Result<Response> {
    if !matches!(request.method.as_str(), "GET" | "HEAD" | "POST") {
        return method_not_allowed("GET, HEAD, POST");
    }
    let typed = request.query(USER_CODE.name);
    let user_code = typed.as_deref().and_then(UserCode::parse);
    let subject = user_code.map(|code| (USER_CODE.name, code.to_string()));
    if let Some(consent_url) = &edge.company.config.consent_url {
        let mut url = Url::parse(consent_url).map_err(Error::internal)?;
        if let Some((name, code)) = subject {
            url.query_pairs_mut().append_pair(name, &code);
        }
        return Ok(Response::empty(303).header("location", url));
    }
    let visit = Visit::new(edge, request, path::CONSENT, subject)?;
    let Some(typed) = typed else { return Ok(user_code_page(&visit, 200, "", None)) };
    Ok(respond(&visit, &typed).await.unwrap_or_else(|error| match error.code {
        Code::ConsentNotFound => user_code_page(&visit, 404, &typed, Some("user_code.unknown")),
        _ => visit.problem(&error),
    }))
}

fn user_code_page(visit: &Visit, status: u16, typed: &str, problem: Option<&str>) -> Response {
    let form = html! {
        form action=(visit.public_path(path::CONSENT)) {
            (visit.ask_for(&USER_CODE, typed, problem))
            input type="hidden" name="locale" value=(visit.locale);
        }
    };
    visit.page(status, &visit.words().text("user_code.title"), form)
}

async fn respond(visit: &Visit<'_>, typed_code: &str) -> Result<Response> {
    let form = visit.form().await?;
    let user_code = UserCode::parse(typed_code).ok_or_else(not_found)?;
    let steps = Steps::new(visit, user_code.as_str());
    // Others behind the same address cannot lock out someone who has begun to sign in.
    let consent = if steps.progress().is_some() {
        Consent::open(visit.edge, user_code.clone()).await?
    } else {
        let limit = visit.edge.company.config.rate_limits.code_misses_per_visitor;
        let misses = visit.counter("unknown codes from this visitor", limit);
        Consent::find(visit.edge, typed_code, misses).await?
    };
    if consent.status != Status::Pending {
        // Such a view is the same for everyone.
        return Ok(closed_page(visit, &consent.view("", Some(&visit.locale)).await?));
    }
    let person = match steps.next(form.as_ref()).await? {
        Step::Done(person) => person,
        Step::Show(page) => return Ok(page),
    };
    let view = consent.view(&person.customer_id, Some(&visit.locale)).await?;
    if view.status == Status::WrongAccount {
        consent.note_wrong_account().await?;
    }
    match form {
        Some(fields) => decide(visit, &consent, person, &view, &fields).await,
        None if view.prompt.is_none() => Ok(closed_page(visit, &view)),
        None => Ok(request_page(visit, 200, &view, &Fields::default(), "")),
    }
}

async fn decide(
    visit: &Visit<'_>,
    consent: &Consent<'_>,
    person: SignedIn,
    view: &View,
    fields: &Fields,
) -> Result<Response> {
    let Some(prompt) = &view.prompt else { return Ok(visit.reload()) };
    let ask_again = |status, problem| Ok(request_page(visit, status, view, fields, problem));
    // The element has read its form already.
    let answer = match fields.get("consent") {
        Some(json) => parse_object(json.as_bytes()).map_err(|_| prompt.unsent.as_str()),
        None => Answer::read(prompt, fields),
    };
    let Answer { approved, relationship, view_id } = match answer {
        Ok(answer) => answer,
        Err(problem) => return ask_again(400, problem),
    };
    let submission = Submission {
        evidence: Map::from_iter([("method".into(), person.method().into())]),
        customer_id: person.customer_id,
        approved,
        relationship: json!(relationship),
        view_id: Some(view_id),
    };
    match consent.decide(submission).await {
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
fn request_page(visit: &Visit, status: u16, view: &View, form: &Fields, problem: &str) -> Response {
    let element =
        html! { vxp-consent view=(json!(view)) { (render::screen(view, form, problem)) } };
    let content = html! {
        (visit.post_form(element))
        (Steps::restart_link(visit, "contact.other_account"))
    };
    visit.page(status, &view.title, content)
}

fn closed_page(visit: &Visit, view: &View) -> Response {
    let content = html! {
        (render::screen(view, &Fields::default(), ""))
        @if view.status == Status::WrongAccount {
            (Steps::restart_link(visit, "contact.other_account"))
        }
    };
    visit.page(200, &view.title, content)
}
