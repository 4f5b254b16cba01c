//! One request to a hosted page: its browser, its language and its form.

use std::cell::OnceCell;

use vxp_relationship::config::language::negotiate;
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::sign_in::{LIFETIME_SECONDS, form_token, may_be_same_origin};
use vxp_relationship::consent::words::{Intl, Words};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::guard::Count;
use vxp_relationship::seal::same_secret;

use crate::deployment::Edge;
use crate::http::{Request, Response};

const BROWSER_COOKIE: &str = "vxp_browser";

pub struct Visit<'a> {
    pub edge: &'a Edge,
    pub request: &'a Request,
    pub locale: String,
    /// A random value that only this browser has.
    pub browser: String,
    intl: Box<dyn Intl>,
    path: &'static str,
    /// The parameter that says what the page is about. Every link and form keeps it.
    subject: Option<(&'static str, String)>,
    /// How much the person chose to allow in the form that they posted.
    choices: OnceCell<Fields>,
}

impl<'a> Visit<'a> {
    pub fn new(
        edge: &'a Edge,
        request: &'a Request,
        path: &'static str,
        subject: Option<(&'static str, String)>,
    ) -> Result<Self> {
        let config = &edge.company.config;
        let wanted = request.query("locale").or_else(|| request.header("accept-language"));
        let locale = negotiate(config, wanted.as_deref());
        let intl = edge.intl();
        let visit = Self {
            edge,
            request,
            locale,
            browser: String::new(),
            intl,
            path,
            subject,
            choices: OnceCell::new(),
        };
        let browser = visit.cookie(BROWSER_COOKIE).map_or_else(|| edge.random_text(), Ok)?;
        Ok(Self { browser, ..visit })
    }

    pub fn words(&self) -> Words<'_> {
        Words { config: &self.edge.company.config, intl: self.intl.as_ref(), locale: &self.locale }
    }

    pub fn url(&self) -> String {
        self.url_in(&self.locale)
    }

    pub fn url_in(&self, locale: &str) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.subject)
            .append_pair("locale", locale)
            .finish();
        format!("{}?{query}", self.public_path(self.path))
    }

    /// The page's path without an origin, so that the browser stays on the host that has its cookies.
    pub fn public_path(&self, path: &str) -> String {
        format!("{}{path}", self.edge.company.config.issuer_parts().1)
    }

    /// Redirects to this page by GET, so that reloading repeats nothing.
    pub fn reload(&self) -> Response {
        Response::empty(303).header("location", self.url())
    }

    pub fn counter(&self, what: &str, limit: u32) -> Count {
        Count::new(&self.edge.company, what, &[&self.request.visitor()], limit)
    }

    pub fn form_token(&self) -> String {
        form_token(&self.edge.company.secrets.sealer, &self.browser)
    }

    /// The posted form, or `None` if this is not a post. A post from anywhere but this browser's own
    /// page is refused.
    pub async fn form(&self) -> Result<Option<Fields>> {
        if self.request.method != "POST" {
            return Ok(None);
        }
        let body = self.request.body().await?;
        let fields = Fields(form_urlencoded::parse(&body).into_owned().collect());
        let [site, origin] = ["sec-fetch-site", "origin"].map(|name| self.request.header(name));
        if may_be_same_origin(&self.edge.company.config, site.as_deref(), origin.as_deref())
            && same_secret(fields.get("csrf").unwrap_or_default(), &self.form_token())
        {
            self.choices.get_or_init(|| fields.choices());
            return Ok(Some(fields));
        }
        Err(Code::AccessDenied.because("the post did not come from this page"))
    }

    pub fn choices(&self) -> &[(String, String)] {
        self.choices.get().map_or(&[], |fields| &fields.0)
    }

    /// Sets the browser's cookie. Another site's post comes without cookies, and must not replace the
    /// one that the browser has.
    pub fn remember_browser(&self, response: Response) -> Response {
        if self.request.method == "POST" || self.cookie(BROWSER_COOKIE).is_some() {
            return response;
        }
        response.header("set-cookie", self.cookie_line(BROWSER_COOKIE, &self.browser))
    }

    /// The cookie's prefix and attributes. The prefix keeps a sibling host from planting a cookie, but
    /// needs https, which local development lacks.
    fn cookie_security(&self) -> (&'static str, &'static str) {
        let is_https = self.edge.company.config.issuer.starts_with("https:");
        if is_https { ("__Host-", "; Secure") } else { ("", "") }
    }

    pub fn cookie(&self, name: &str) -> Option<String> {
        let start = format!("{}{name}=", self.cookie_security().0);
        let header = self.request.header("cookie")?;
        let value = header.split(';').find_map(|pair| pair.trim().strip_prefix(&start));
        value.filter(|value| !value.is_empty()).map(str::to_owned)
    }

    fn cookie_line(&self, name: &str, value: &str) -> String {
        let (prefix, secure) = self.cookie_security();
        format!("{prefix}{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}")
    }

    /// Each request has a cookie of its own, so they expire rather than pile up.
    pub fn set_sign_in_cookie(&self, response: Response, name: &str, value: &str) -> Response {
        let cookie = self.cookie_line(name, value);
        response.header("set-cookie", format!("{cookie}; Max-Age={LIFETIME_SECONDS}"))
    }
}
