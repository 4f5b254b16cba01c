//! The page that a checkout or an email links to. Only an agent can start a relationship (R1), so it
//! gives the person a sentence to say to theirs.

use maud::html;
use vxp_relationship::config::path;
use vxp_relationship::consent::compose::action_text;
use vxp_relationship::consent::render::{card, title};
use vxp_relationship::error::Result;

use super::visit::Visit;
use crate::deployment::Edge;
use crate::http::{Request, Response};

pub async fn connect(edge: &Edge, request: &Request) -> Result<Response> {
    let visit = Visit::new(edge, request, path::CONNECT, None)?;
    let (words, config) = (visit.words(), &edge.company.config);
    let heading = words.text("connect.title");
    let content = html! {
        div { (title(&heading)) p part="lead" { (words.text("connect.message")) } }
        div part="capabilities" {
            h3 part="label" { (words.text("connect.actions")) }
            ul { @for action in &config.actions { li { (action_text(&words, &action.id)) } } }
        }
        div part="warning" {
            h3 part="label" { (words.text("connect.label")) }
            p #sentence { (words.text_with("connect.sentence", &[("domain", config.domain())])) }
        }
    };
    Ok(visit.page(200, &heading, card(&visit.locale, content)))
}
