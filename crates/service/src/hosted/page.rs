//! What every hosted page has around its card, and the cards that they share.

use maud::{DOCTYPE, Markup, html};
use vxp_relationship::clock::MINUTE;
use vxp_relationship::config::language::offered;
use vxp_relationship::consent::render::{Mark, card, notice, title};
use vxp_relationship::consent::words::Words;
use vxp_relationship::error::{Code, Error};

use super::visit::Visit;
use crate::http::Response;

const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// The one field of a step. Its name starts the keys of the step's texts.
pub struct Field {
    pub name: &'static str,
    pub autocomplete: &'static str,
    pub inputmode: &'static str,
}

impl Visit<'_> {
    pub fn page(&self, status: u16, heading: &str, content: Markup) -> Response {
        let company = &self.edge.company.config.company.name;
        let asset = |name: &str| self.public_path(&format!("/assets/{name}"));
        let page = html! {
            (DOCTYPE)
            html lang=(self.locale) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="robots" content="noindex";
                    title { (heading) " · " (company) }
                    link rel="icon" href="data:,";
                    link rel="stylesheet" href=(asset("card.css"));
                    link rel="stylesheet" href=(asset("page.css"));
                    script type="module" src=(asset("page.js")) {}
                }
                body {
                    header { h1 { (company) } }
                    main { (content) }
                    (self.languages())
                }
            }
        };
        let response = Response::text(status, "text/html; charset=utf-8", page.into_string())
            .header("content-security-policy", POLICY)
            .header("x-frame-options", "DENY")
            .header("x-content-type-options", "nosniff")
            // `no-referrer` would make the forms post `Origin: null`.
            .header("referrer-policy", "same-origin");
        self.remember_browser(response)
    }

    fn languages(&self) -> Markup {
        let words = self.words();
        html! {
            nav.links aria-label=(words.text("language.label")) {
                @for locale in offered(words.config) {
                    a href=(self.url_in(locale)) lang=(locale)
                        aria-current=[(locale == self.locale).then_some("true")] {
                        (Words { locale, ..words }.text("language.name"))
                    }
                }
            }
        }
    }

    pub fn post_form(&self, content: Markup) -> Markup {
        html! {
            form method="post" action=(self.url()) {
                input type="hidden" name="csrf" value=(self.form_token());
                (content)
            }
        }
    }

    /// A card that asks for one thing. `problem` is the key of what was wrong with `typed`.
    pub fn ask_for(&self, field: &Field, typed: &str, problem: Option<&str>) -> Markup {
        let words = self.words();
        let text = |key: &str| words.text(&format!("{}.{key}", field.name));
        let content = html! {
            div { (title(&text("title"))) p #lead part="lead" { (text("message")) } }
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
        let content = html! {
            (notice(&self.locale, Mark::Attention, &heading, &[&message]))
            (self.link(&self.url(), "problem.retry"))
        };
        let page = self.page(status, &heading, content);
        match error.retry_after {
            Some(seconds) => page.header("retry-after", seconds.to_string()),
            None => page,
        }
    }
}
