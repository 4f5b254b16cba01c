//! An overview as HTML, for the hosted page and the element alike. It needs no script, only a form.

use maud::{Markup, html};

use super::view::{Agent, Overview, RELATIONSHIP_FIELD, Section, Stop, Stopped};
use crate::consent::render::{agent_identity, card, title};

/// `revoked` is the field of the revocation that has just been taken, if there is one.
pub fn screen(view: &Overview, revoked: Option<&str>) -> Markup {
    let confirmation = revoked.map(|field| match field {
        RELATIONSHIP_FIELD => &view.relationship_revoked,
        _ => &view.delegation_revoked,
    });
    with_news(view, html! { @if let Some(text) = confirmation { (news("confirmation", text)) } })
}

/// The overview that followed a stop. It says "done" only if that agent has nothing left of that kind.
#[doc(hidden)]
pub fn after_stop(view: &Overview, stopped: &Stopped) -> Markup {
    let cards = view.agents.iter().filter(|it| it.host == stopped.host && it.name == stopped.name);
    if cards.flat_map(|it| &it.stops).any(|stop| stop.field == stopped.field) {
        return with_problem(view, &view.unsent);
    }
    screen(view, Some(&stopped.field))
}

#[doc(hidden)]
pub fn with_problem(view: &Overview, problem: &str) -> Markup {
    with_news(view, news("problem", problem))
}

fn news(part: &str, text: &str) -> Markup {
    html! { p part=(part) role="status" tabindex="-1" autofocus { (text) } }
}

fn with_news(view: &Overview, news: Markup) -> Markup {
    let content = html! {
        div { (title(&view.title)) p part="lead" { (view.message) } }
        (news)
        @for agent in &view.agents { (connection(agent)) }
    };
    card(&view.locale, content)
}

fn connection(agent: &Agent) -> Markup {
    html! {
        section part="connection" {
            div {
                h3 part="agent" {
                    (agent_identity(agent.name.as_deref(), &agent.host)) " "
                    span part={ "status" @if !agent.stops.is_empty() { " live" } } { (agent.status) }
                }
                p part="note" { (agent.history) }
            }
            @for section in &agent.terms {
                div { h4 part="label" { (section.label) } (lines(section)) }
            }
            @if let Some(section) = &agent.messages {
                details part="messages" { summary { (section.label) } (lines(section)) }
            }
            @for it in &agent.stops { (stop(it)) }
        }
    }
}

fn lines(section: &Section) -> Markup {
    html! {
        ul {
            @for line in &section.lines {
                li {
                    bdi { (line.text) } " " bdi part="resource" { (line.detail) } " "
                    p part="note" { (line.note) }
                }
            }
        }
        p part="note" { (section.note) }
    }
}

/// Revoking cannot be undone, so its button is behind a disclosure that says what it does.
fn stop(stop: &Stop) -> Markup {
    html! {
        details part="stop" {
            summary { (stop.label) }
            p part="note" { (stop.consequence) }
            p part="problem" role="alert" {}
            button part="button revoke" name=(stop.field) value=(stop.id) { (stop.confirm) }
        }
    }
}
