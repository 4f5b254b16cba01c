//! The hosted page on which a person reviews their agents and revokes (R10).

use maud::html;
use vxp_relationship::config::path;
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::sign_in::{Progress, SignedIn};
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::overview::compose::stopped;
use vxp_relationship::overview::render;
use vxp_relationship::overview::view::{DELEGATION_FIELD, RELATIONSHIP_FIELD, Stopped};
use vxp_relationship::unicode::Url;

use super::sign_in::{Step, Steps};
use super::visit::Visit;
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::overview::{Extent, Person};

pub async fn relationships(edge: &Edge, request: &Request) -> Result<Response> {
    if let Some(url) = &edge.company.config.relationships_url {
        let url = Url::parse(url).map_err(Error::internal)?;
        return Ok(Response::empty(303).header("location", url.as_str()));
    }
    let visit = Visit::new(edge, request, path::RELATIONSHIPS, None)?;
    Ok(respond(&visit).await.unwrap_or_else(|error| visit.problem(&error)))
}

async fn respond(visit: &Visit<'_>) -> Result<Response> {
    let form = visit.form().await?;
    let steps = Steps::for_account(visit);
    if form.as_ref().is_some_and(|fields| fields.get("sign_out").is_some()) {
        return steps.sign_out().await;
    }
    match steps.next(form.as_ref()).await? {
        Step::Show(page) => Ok(page),
        Step::Done(signed_in) => agents_page(visit, &signed_in, &form.unwrap_or_default()).await,
        Step::Resumed(signed_in, errand) => {
            let page = agents_page(visit, &signed_in, &errand).await?;
            steps.remember(page, Progress::SignedIn(signed_in))
        }
    }
}

async fn agents_page(visit: &Visit<'_>, signed_in: &SignedIn, form: &Fields) -> Result<Response> {
    let address = visit.edge.company.secrets.sealer.customer_address(&signed_in.customer_id);
    let person = Person { edge: visit.edge, address };
    // Revoking twice has no further effect, so it is safe to reload this answer.
    let stopped = stop(&person, form).await;
    let view = person.overview(Some(&visit.locale), Extent::WholeAgent).await?;
    let (status, card) = match stopped {
        Ok(Some(stopped)) => (200, render::after_stop(&view, &stopped)),
        Ok(None) => (200, render::screen(&view, None)),
        Err(error)
            if matches!(error.code, Code::RelationshipNotFound | Code::DelegationNotFound) =>
        {
            (error.status, render::with_problem(&view, &visit.words().text("overview.not_yours")))
        }
        Err(error) => return Err(error),
    };
    let content = html! {
        (card)
        p.links { button name="sign_out" { (visit.words().text("overview.sign_out")) } }
    };
    Ok(visit.page(status, &view.title, visit.post_form(content)))
}

/// Carries out the revocation that the form names, if it names one.
async fn stop(person: &Person<'_>, fields: &Fields) -> Result<Option<Stopped>> {
    if let Some(id) = fields.get(DELEGATION_FIELD) {
        Ok(Some(stopped(DELEGATION_FIELD, &person.disconnect(id).await?)))
    } else if let Some(id) = fields.get(RELATIONSHIP_FIELD) {
        Ok(Some(stopped(RELATIONSHIP_FIELD, &person.stop_contact(id).await?)))
    } else {
        Ok(None)
    }
}
