//! The hosted consent page (RFC 8628 §3.3): the user code, signing in, the request, the outcome.

use maud::html;
use vxp_relationship::config::path;
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::pending::not_found;
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::consent::view::Status;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::unicode::Url;

use super::page::Field;
use super::request::{closed_page, decide, is_denial, request_page};
use super::sign_in::{Step, Steps};
use super::visit::Visit;
use crate::consents::Consent;
use crate::deployment::Edge;
use crate::http::{Request, Response};

const USER_CODE: Field = Field { name: "user_code", autocomplete: "off", inputmode: "text" };

pub async fn consent(edge: &Edge, request: &Request) -> Result<Response> {
    let typed = request.query(USER_CODE.name);
    let user_code = typed.as_deref().and_then(UserCode::parse);
    let subject = user_code.map(|code| (USER_CODE.name, code.to_string()));
    if let Some(consent_url) = &edge.company.config.consent_url {
        let mut url = Url::parse(consent_url).map_err(Error::internal)?.as_str().to_owned();
        if let Some((name, code)) = subject {
            // The URL guard refuses a fragment, so the query is the last part of the URL.
            let (page, query) = url.split_once('?').unwrap_or((&url, ""));
            let mut query = form_urlencoded::Serializer::for_suffix(query.to_owned(), 0);
            url = format!("{page}?{}", query.append_pair(name, &code).finish());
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
        let person = steps.signed_in();
        let view = match &person {
            Some(person) => consent.view(&person.customer_id, Some(&visit.locale)).await?,
            None => consent.bare_view(Some(&visit.locale)),
        };
        return Ok(closed_page(visit, person.as_ref(), &view));
    }
    visit.edge.require_admitted(&consent.asked.client_id).await?;
    let person = match steps.next(form.as_ref()).await? {
        Step::Done(person) | Step::Resumed(person, _) => person,
        Step::Show(page) => return Ok(page),
    };

    let view = match consent.view(&person.customer_id, Some(&visit.locale)).await {
        // A denial is taken while the backend is down. This view only words the outcome.
        Err(error)
            if error.code == Code::BackendUnavailable && form.as_ref().is_some_and(is_denial) =>
        {
            consent.bare_view(Some(&visit.locale))
        }
        view => view?,
    };
    match form {
        Some(fields) => {
            let record_replacing = async |submission| consent.decide(submission, true).await;
            decide(visit, &person, &view, &fields, record_replacing).await
        }
        None if view.prompt.is_none() => Ok(closed_page(visit, Some(&person), &view)),
        None => Ok(request_page(visit, 200, &person, &view, &Fields::default(), "")),
    }
}
