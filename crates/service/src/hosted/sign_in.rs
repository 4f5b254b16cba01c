//! The steps before a hosted page shows anything personal: a phone or email, then a one-time code.

use maud::{Markup, html};
use vxp_relationship::backend::webhook::Webhook;
use vxp_relationship::company::require_customer_id;
use vxp_relationship::consent::calls::{FindCustomers, SendCode};
use vxp_relationship::consent::contact::{Contact, parse_code};
use vxp_relationship::consent::form::Fields;
use vxp_relationship::consent::one_time_code::{AskForCode, Message, ShareTry, UseCode};
use vxp_relationship::consent::sign_in::{
    Challenge, Progress, SignIn, SignedIn, TRIES_PER_CODE, sole_customer,
};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::guard::Count;

use super::page::Field;
use super::visit::Visit;
use crate::backend;
use crate::http::Response;

/// What differs between signing in to answer one request and signing in to review an account.
struct Goal {
    /// The cookie's name. Each goal has its own, so that reviewing an account does not end the sign-in
    /// for a request in another tab. The name also separates their codes, so that requests cannot use
    /// up the codes needed to revoke.
    cookie: &'static str,
    /// The key of the message that carries the code.
    code_text: &'static str,
    is_one_request: bool,
}

const REQUEST: Goal = Goal { cookie: "vxp_sign_in", code_text: "code.text", is_one_request: true };
const ACCOUNT: Goal =
    Goal { cookie: "vxp_account", code_text: "overview.code_text", is_one_request: false };

const CONTACT: Field = Field { name: "contact", autocomplete: "username", inputmode: "email" };
const CODE: Field = Field { name: "code", autocomplete: "one-time-code", inputmode: "numeric" };

pub enum Step {
    Done(SignedIn),
    Show(Response),
}

pub struct Steps<'a> {
    visit: &'a Visit<'a>,
    rules: SignIn<'a>,
    goal: Goal,
    only_customer: Option<&'a str>,
}

impl<'a> Steps<'a> {
    pub fn new(visit: &'a Visit<'a>, purpose: &'a str) -> Self {
        let sealer = &visit.edge.company.secrets.sealer;
        let rules = SignIn { sealer, browser: &visit.browser, purpose, now: visit.edge.now() };
        Self { visit, rules, goal: REQUEST, only_customer: None }
    }

    /// Lets only this customer sign in: nobody else is sent a code (R13).
    pub fn only_for(self, customer_id: &'a str) -> Self {
        Self { only_customer: Some(customer_id), ..self }
    }

    pub fn for_account(visit: &'a Visit<'a>) -> Self {
        Self { goal: ACCOUNT, ..Self::new(visit, "relationships") }
    }

    pub fn sign_out(&self) -> Response {
        self.visit.set_cookie(self.visit.reload(), self.goal.cookie, "")
    }

    pub fn progress(&self) -> Option<Progress> {
        self.rules.open(&self.visit.cookie(self.goal.cookie)?)
    }

    pub async fn next(&self, form: Option<&Fields>) -> Result<Step> {
        let posted = |field: &Field| form.and_then(|form| form.get(field.name));
        if let Some(typed) = posted(&CONTACT) {
            return self.send_code(typed).await.map(Step::Show);
        }
        let progress = self.progress().filter(|_| self.visit.request.query("restart").is_none());
        Ok(Step::Show(match (progress, posted(&CODE)) {
            (Some(Progress::SignedIn(person)), None) => return Ok(Step::Done(person)),
            (Some(Progress::SignedIn(_)), Some(_)) => self.visit.reload(),
            (Some(Progress::Challenged(challenge)), Some(typed)) => {
                self.check_code(&challenge, typed).await?
            }
            _ if form.is_some() => self.contact_page(403, "", Some("contact.signed_out")),
            (Some(Progress::Challenged(_)), None) => self.code_page(200, None),
            (None, _) => self.contact_page(200, "", None),
        }))
    }

    pub fn restart_link(visit: &Visit, key: &str) -> Markup {
        visit.link(&format!("{}&restart=1", visit.url()), key)
    }

    fn contact_page(&self, status: u16, typed: &str, problem: Option<&str>) -> Response {
        let form = self.visit.post_form(self.visit.ask_for(&CONTACT, typed, problem));
        self.visit.page(status, &self.visit.words().text("contact.title"), form)
    }

    fn code_page(&self, status: u16, problem: Option<&str>) -> Response {
        let content = html! {
            (self.visit.post_form(self.visit.ask_for(&CODE, "", problem)))
            (Self::restart_link(self.visit, "code.again"))
        };
        self.visit.page(status, &self.visit.words().text("code.title"), content)
    }

    fn advance(&self, progress: Progress) -> Result<Response> {
        Ok(self.visit.set_cookie(
            self.visit.reload(),
            self.goal.cookie,
            &self.rules.seal(progress)?,
        ))
    }

    /// Counts a use, and says whether it was within the limit.
    async fn allows(&self, what: &str, whose: &str, limit: u32) -> Result<bool> {
        let edge = self.visit.edge;
        match edge.count(&Count::new(&edge.company, what, &[whose], limit)).await {
            Err(error) if error.code == Code::RateLimited => Ok(false),
            Err(error) => Err(error),
            Ok(()) => Ok(true),
        }
    }

    async fn send_code(&self, typed: &str) -> Result<Response> {
        let Some(contact) = Contact::parse(typed) else {
            return Ok(self.contact_page(400, typed, Some("contact.malformed")));
        };
        let edge = self.visit.edge;
        let limits = &edge.company.config.rate_limits;
        edge.count(&self.visit.counter("codes for this visitor", limits.sends_per_visitor)).await?;
        let found = backend::call(edge, FindCustomers { contact: &contact }).await?;
        // R13: on an offer's page, any other customer is treated as a stranger.
        let customer_id = sole_customer(found.customer_ids)
            .filter(|id| require_customer_id("customer_ids", id).is_ok())
            .filter(|id| self.only_customer.is_none_or(|only| only == id));

        let sealer = self.rules.sealer;
        let ask = AskForCode::new(sealer, self.goal.cookie, &contact, customer_id.as_deref());
        let (ticket, message) = edge.guard(&ask.key).ask(&ask).await?;
        let (id, code) = (edge.random_text()?, ticket.code(sealer)?);
        let may_send = self.may_send(message, customer_id.is_some(), &id).await?;
        if let Some(customer_id) = customer_id.as_ref().filter(|_| may_send) {
            self.send_in_background(customer_id, &contact, &code)?;
        }
        let challenge = self.rules.challenge(id, customer_id, contact.kind, &code);
        self.advance(Progress::Challenged(challenge.with_ticket(ticket)))
    }

    /// Decides whether a code may be sent. The limit per request applies only to repeats, or else
    /// whoever holds the link could stop the person's first code. A message that is not sent is counted
    /// under `stand_in`, so that customers and strangers cause the same calls.
    async fn may_send(&self, message: Message, is_customer: bool, stand_in: &str) -> Result<bool> {
        let is_wanted = is_customer && message != Message::Withheld;
        if !self.goal.is_one_request {
            return Ok(is_wanted);
        }
        let whose = if is_wanted { self.rules.purpose } else { stand_in };
        let limit = self.visit.edge.company.config.rate_limits.sends_per_consent;
        let is_within_limit = self.allows("codes for this request", whose, limit).await?;
        Ok(is_wanted && (is_within_limit || message == Message::First))
    }

    /// Sends the code after the answer, because the time that sending takes would reveal who is a
    /// customer.
    fn send_in_background(&self, customer_id: &str, contact: &Contact, code: &str) -> Result<()> {
        let edge = self.visit.edge.clone();
        let host = edge.company.config.issuer_parts().0.rsplit('/').next().unwrap_or_default();
        let message =
            &self.visit.words().text_with(self.goal.code_text, &[("code", code), ("host", host)]);
        let call =
            SendCode { customer_id, contact, code, message, locale: &self.visit.locale }.to_call();
        self.visit.edge.in_background(async move { backend::tell(&edge, call).await })
    }

    async fn check_code(&self, challenge: &Challenge, typed: &str) -> Result<Response> {
        let Some(code) = parse_code(typed) else {
            return Ok(self.code_page(400, Some("code.malformed")));
        };
        let edge = self.visit.edge;
        let limit = edge.company.config.rate_limits.guesses_per_visitor;
        edge.count(&self.visit.counter("guesses by this visitor", limit)).await?;
        let spent = || Ok(self.contact_page(400, "", Some("code.spent")));
        if !self.allows("tries of this code", &challenge.id, TRIES_PER_CODE).await? {
            return spent();
        }
        // Once the shared tries are used up, show the page for a wrong code. A different page would
        // reveal that two spellings of a phone number belong to one customer.
        let ticket = challenge.ticket();
        let guard = edge.guard(&ticket.key);
        let share = ShareTry { ticket: ticket.clone(), visitor: self.visit.request.visitor() };
        let may_try = guard.ask(&share).await?;
        let Some(person) = self.rules.answer(challenge, &code).filter(|_| may_try) else {
            return Ok(self.code_page(400, Some("code.wrong")));
        };
        if !guard.ask(&UseCode(ticket)).await? {
            return spent();
        }
        self.advance(Progress::SignedIn(person))
    }
}
