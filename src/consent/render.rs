//! A view as HTML, for the hosted page and the element alike. It needs no script, only a form around it.
//!
//! Each `part` is both the style sheet's hook and the name that `::part()` reaches.

use maud::{Markup, html};

use super::direction::direction;
use super::form::Fields;
use super::view::{Account, Asides, Capabilities, Choice, Prompt, Relationship, View};

#[derive(Clone, Copy)]
pub enum Mark {
    Done,
    Stopped,
    Attention,
}

/// `fields` are the person's choices so far, and `problem` is why they were not taken.
pub fn screen(view: &View, fields: &Fields, problem: &str) -> Markup {
    screen_with(view, &Asides::default(), None, fields, problem)
}

/// A [`screen`] with its asides. `sign_in_url` is where the person can change accounts.
#[doc(hidden)]
pub fn screen_with(
    view: &View,
    asides: &Asides,
    sign_in_url: Option<&str>,
    fields: &Fields,
    problem: &str,
) -> Markup {
    let account = html! { @if let Some(it) = &asides.account { (account(it, sign_in_url)) } };
    let Some(prompt) = &view.prompt else {
        let content = html! {
            p part="note" { (view.message) }
            @if let Some(link) = &asides.review { (stop_link(&link.note, &link.text, &link.url)) }
            (account)
        };
        return marked(&view.locale, Mark::Attention, &view.title, content);
    };
    let content = html! {
        div { (title(&view.title)) (account) }
        div part="agent" {
            h3 part="label" { (prompt.agent_label) }
            (agent_identity(prompt.agent_name.as_deref(), &prompt.agent_host))
        }
        div part="warning" {
            p { (view.message) }
            @if let Some(code) = &prompt.user_code { bdi part="user-code" dir="ltr" translate="no" { (code) } }
        }
        @if let Some(asked) = &prompt.capabilities { (capabilities(asked)) }
        @if let Some(asked) = &prompt.relationship { (relationship(asked, fields)) }
        p part="problem" role="alert" { (problem) }
        input type="hidden" name="view_id" value=(view.view_id);
        // Pressing Enter on a checkbox presses a form's first button, so the first is this one, which
        // does nothing.
        input type="submit" formmethod="dialog" hidden;
        div part="buttons" {
            button part="button deny" name="decision" value="deny" { (prompt.deny) }
            button part="button approve" name="decision" value="approve" { (prompt.approve) }
        }
    };
    card(&view.locale, content)
}

/// The screen that follows a decision.
pub fn outcome(locale: &str, prompt: &Prompt, approved: bool, with_relationship: bool) -> Markup {
    if !approved {
        return notice(locale, Mark::Stopped, &prompt.denied.title, &[&prompt.denied.message]);
    }
    let content = html! {
        @if let Some(asked) = &prompt.relationship {
            p part="note" { (if with_relationship { &asked.granted } else { &asked.withheld }) }
            @if with_relationship { (how_to_stop(asked)) }
        }
        p part="note" { (prompt.approved.message) }
    };
    marked(locale, Mark::Done, &prompt.approved.title, content)
}

/// The name is the agent's own claim, so it never stands without the host.
pub fn agent_identity(name: Option<&str>, host: &str) -> Markup {
    html! {
        @if let Some(name) = name { bdi part="agent-name" { (name) } " " }
        bdi part="agent-host" dir="ltr" { (host) }
    }
}

fn account(account: &Account, sign_in_url: Option<&str>) -> Markup {
    html! {
        p part="account" {
            (account.label) " " bdi part="account-name" { (account.name) }
            @if let Some(url) = sign_in_url { " " a part="link sign-in" href=(url) { (account.other) } }
        }
    }
}

fn how_to_stop(asked: &Relationship) -> Markup {
    stop_link(&asked.how_to_stop, &asked.stop_link, &asked.stop_url)
}

/// The link to the page for revoking. It opens in a new tab, so that this page keeps the person's
/// choices.
fn stop_link(note: &str, text: &str, url: &str) -> Markup {
    html! {
        p part="note" { (note) " " br; a part="link" href=(url) target="_blank" rel="noreferrer" { (text) } }
    }
}

pub fn card(locale: &str, content: Markup) -> Markup {
    html! { div part="card" lang=(locale) dir=(direction(locale)) { (content) } }
}

/// A screen's heading. It can take the focus, so that a screen reader announces a screen that replaced
/// another.
pub fn title(text: &str) -> Markup {
    html! { h2 part="title" tabindex="-1" { (text) } }
}

pub fn notice(locale: &str, mark: Mark, heading: &str, messages: &[&str]) -> Markup {
    marked(
        locale,
        mark,
        heading,
        html! { @for message in messages { p part="note" { (message) } } },
    )
}

fn marked(locale: &str, mark: Mark, heading: &str, messages: Markup) -> Markup {
    let (name, path) = match mark {
        Mark::Done => ("mark done", "M7 12.5l3.5 3.5 6.5-7.5"),
        Mark::Stopped => ("mark", "M8 8l8 8M16 8l-8 8"),
        Mark::Attention => ("mark", "M12 7v6M12 16.5v.5"),
    };
    let content = html! {
        div part="notice" {
            svg part=(name) viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} }
            (title(heading))
            (messages)
        }
    };
    card(locale, content)
}

fn capabilities(asked: &Capabilities) -> Markup {
    html! {
        div part="capabilities" {
            h3 part="label" { (asked.heading) }
            ul {
                @for line in &asked.lines {
                    li {
                        (line.text) " "
                        bdi part="resource" { (line.resource) }
                        @if let Some(limit) = &line.spending_limit { " " p part="note" { (limit) } }
                    }
                }
            }
            p part="note" { (asked.validity) }
        }
    }
}

/// The terms as they were asked. Checking the box swaps them for controls that can only lower them.
fn relationship(asked: &Relationship, fields: &Fields) -> Markup {
    let limits =
        [("max_per_day", &asked.max_per_day), ("duration_seconds", &asked.duration_seconds)];
    let can_choose_actions = asked.actions.options.len() > 1;
    html! {
        div part="relationship" role="group" aria-labelledby="vxp-relationship" {
            label part="checkbox" id="vxp-relationship" {
                input type="checkbox" name="relationship" value="on" autocomplete="off"
                    checked[fields.get("relationship").is_some()];
                (asked.checkbox)
            }
            div part="terms" {
                div class=[can_choose_actions.then_some("vxp-asked")] {
                    h3 part="label" { (asked.actions.label) }
                    ul { @for action in &asked.actions.options { li { (action.text) } } }
                }
                @if can_choose_actions { (action_checkboxes(&asked.actions, fields)) }
                @for (name, choice) in limits { (limit(name, choice, fields)) }
                (how_to_stop(asked))
                @if can_choose_actions || limits.iter().any(|(_, it)| it.options.len() > 1) {
                    p.vxp-asked part="note" { (asked.hint) }
                }
            }
        }
    }
}

fn action_checkboxes(actions: &Choice, fields: &Fields) -> Markup {
    html! {
        fieldset.vxp-chosen {
            legend part="label" { (actions.label) }
            // This empty field distinguishes "no actions" from a form that offered no choice.
            input type="hidden" name="action" value="";
            @for action in &actions.options {
                label part="action" {
                    input type="checkbox" name="action" value=(action.value)
                        checked[fields.keeps_action(&action.value)];
                    (action.text)
                }
            }
        }
    }
}

fn limit(name: &str, choice: &Choice, fields: &Fields) -> Markup {
    let can_lower = choice.options.len() > 1;
    html! {
        div class=[can_lower.then_some("vxp-asked")] {
            h3 part="label" { (choice.label) }
            @if let Some(asked) = choice.options.first() { p { (asked.text) } }
        }
        @if can_lower {
            div.vxp-chosen {
                label part="label" for={ "vxp-" (name) } { (choice.label) }
                select part="field" id={ "vxp-" (name) } name=(name) {
                    @for option in &choice.options {
                        option value=(option.value)
                            selected[fields.get(name) == Some(&option.value)] { (option.text) }
                    }
                }
            }
        }
    }
}
