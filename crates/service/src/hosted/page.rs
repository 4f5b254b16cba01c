//! What every hosted page has around its card, and the cards that they share.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::config::Theme;
use vxp_relationship::config::language::{offered, own_name};
use vxp_relationship::consent::direction::direction;
use vxp_relationship::consent::render::{Mark, card, notice, title};
use vxp_relationship::error::{Code, Error};
use vxp_relationship::jose::sha256_base64url;

use super::visit::Visit;
use crate::http::Response;

/// The id of a page's form.
const FORM: &str = "form";
/// The name of a button that shows the page again with the person's choices, and decides nothing.
/// Choices travel only in a post, so that an agent's link cannot check the box (R3).
pub const SHOW_AGAIN: &str = "show_again";

fn content_security_policy(theme: &Theme) -> String {
    let style_hash = sha256_base64url(theme.css()).replace('-', "+").replace('_', "/");
    let logo = theme.logo_origin().map(|origin| format!(" {origin}")).unwrap_or_default();
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
         style-src 'self' 'sha256-{style_hash}='; connect-src 'self'; img-src data:{logo}; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
}

/// The one field of a step. Its name starts the keys of the step's texts.
pub struct Field {
    pub name: &'static str,
    pub autocomplete: &'static str,
    pub inputmode: &'static str,
}

impl Visit<'_> {
    pub fn page(&self, status: u16, heading: &str, content: Markup) -> Response {
        self.frame(status, heading, content, false)
    }

    /// A page whose form holds the person's choices. Changing the language keeps them.
    pub fn page_with_choices(&self, status: u16, heading: &str, content: Markup) -> Response {
        self.frame(status, heading, content, true)
    }

    fn frame(&self, status: u16, heading: &str, content: Markup, has_choices: bool) -> Response {
        let config = &self.edge.company.config;
        let (company, theme) = (&config.company.name, &config.theme);
        let asset = |name: &str| self.public_path(&format!("/assets/{name}"));
        let page = html! {
            (DOCTYPE)
            html lang=(self.locale) dir=(direction(&self.locale)) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="robots" content="noindex";
                    title { (heading) " · " (company) }
                    link rel="icon" href="data:,";
                    link rel="stylesheet" href=(asset("card.css"));
                    link rel="stylesheet" href=(asset("page.css"));
                    style { (PreEscaped(theme.css())) }
                    script type="module" src=(asset("page.js")) {}
                }
                body {
                    header {
                        @if let Some(url) = &theme.logo_url { img src=(url) alt=""; }
                        h1 { bdi { (company) } }
                    }
                    main { (content) }
                    (self.languages(has_choices))
                }
            }
        };
        let response = Response::text(status, "text/html; charset=utf-8", page.into_string())
            .header("content-security-policy", content_security_policy(theme))
            .header("x-frame-options", "DENY")
            .header("x-content-type-options", "nosniff")
            // `no-referrer` would make the forms post `Origin: null`.
            .header("referrer-policy", "same-origin");
        self.remember_browser(response)
    }

    fn languages(&self, has_choices: bool) -> Markup {
        let words = self.words();
        html! {
            nav.links aria-label=(words.text("language.label")) {
                @for locale in offered(words.config) {
                    @let (url, name) = (self.url_in(locale), own_name(words.config, locale));
                    @let current = (locale == self.locale).then_some("true");
                    @if has_choices {
                        button form=(FORM) formaction=(url) formnovalidate name=(SHOW_AGAIN) lang=(locale)
                            aria-current=[current] { (name) }
                    } @else {
                        a href=(url) lang=(locale) aria-current=[current] { (name) }
                    }
                }
            }
        }
    }

    pub fn post_form(&self, content: Markup) -> Markup {
        html! {
            form method="post" action=(self.url()) id=(FORM) {
                input type="hidden" name="csrf" value=(self.form_token());
                (content)
            }
        }
    }

    /// A card that asks for one thing. `problem` is the key of what was wrong with `typed`.
    pub fn ask_for(&self, field: &Field, typed: &str, problem: Option<&str>) -> Markup {
        self.ask_with_note(field, html! {}, typed, problem)
    }

    pub fn ask_with_note(
        &self,
        field: &Field,
        note: Markup,
        typed: &str,
        problem: Option<&str>,
    ) -> Markup {
        let words = self.words();
        let text = |key: &str| words.text(&format!("{}.{key}", field.name));
        let content = html! {
            div { (title(&text("title"))) p #lead part="lead" { (text("message")) } (note) }
            div {
                label part="label" for="field" { (text("label")) }
                input #field part="field" name=(field.name) value=(typed) dir="ltr" required autofocus
                    autocomplete=(field.autocomplete) inputmode=(field.inputmode)
                    autocapitalize="none" spellcheck="false" aria-describedby="problem lead"
                    aria-invalid=[problem.map(|_| "true")];
            }
            p #problem part="problem" role="alert" { @if let Some(key) = problem { (words.text(key)) } }
            button.only part="button" { (text("submit")) }
        };
        card(&self.locale, content)
    }

    pub fn link(&self, url: &str, key: &str) -> Markup {
        html! { p.links { a href=(url) { (self.words().text(key)) } } }
    }

    /// A page with no next step. `key` names the text that explains why.
    pub fn notice_page(&self, status: u16, key: &str) -> Response {
        let [heading, message] = ["problem.title", key].map(|key| self.words().text(key));
        self.page(status, &heading, notice(&self.locale, Mark::Attention, &heading, &[&message]))
    }

    /// A page that explains a refusal or a fault in the person's language.
    pub fn problem(&self, error: &Error) -> Response {
        self.edge.log().failure("hosted_page_failed", error, serde_json::json!({}));
        let words = self.words();
        let (status, message) = match error.code {
            Code::AccessDenied => (403, words.text("problem.refused")),
            Code::AgentBlocked => (403, words.text("problem.agent_blocked")),
            Code::RateLimited => {
                let wait = words.count("minutes", error.retry_after.unwrap_or(1).div_ceil(MINUTE));
                (error.status, words.text_with("problem.rate_limited", &[("duration", &wait)]))
            }
            _ => (error.status, words.text("problem.unavailable")),
        };
        let heading = words.text("problem.title");
        let card = notice(&self.locale, Mark::Attention, &heading, &[&message]);
        let page = if self.choices().is_empty() {
            self.page(status, &heading, html! { (card) (self.link(&self.url(), "problem.retry")) })
        } else {
            let retry = self.post_form(html! {
                @for (name, value) in self.choices() { input type="hidden" name=(name) value=(value); }
                p.links { button name=(SHOW_AGAIN) { (words.text("problem.retry")) } }
            });
            self.page_with_choices(status, &heading, html! { (card) (retry) })
        };
        match error.retry_after {
            Some(seconds) => page.header("retry-after", seconds.to_string()),
            None => page,
        }
    }
}
