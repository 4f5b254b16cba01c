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
use vxp_relationship::guard::{Count, IsSpent};
use vxp_relationship::overview::view::{DELEGATION_FIELD, RELATIONSHIP_FIELD};

use super::page::{Field, SHOW_AGAIN};
use super::visit::Visit;
use crate::backend;
use crate::http::Response;

/// What differs between signing in to answer one request and signing in to review an account.
struct Goal {
    /// The name separates the goals' codes, so that requests cannot use up the codes needed to revoke.
    name: &'static str,
    /// The key of the message that carries the code.
    code_text: &'static str,
    is_one_request: bool,
}

const REQUEST: Goal = Goal { name: "vxp_sign_in", code_text: "code.text", is_one_request: true };
const ACCOUNT: Goal =
    Goal { name: "vxp_account", code_text: "overview.code_text", is_one_request: false };

const CONTACT: Field = Field { name: "contact", autocomplete: "username", inputmode: "email" };
const CODE: Field = Field { name: "code", autocomplete: "one-time-code", inputmode: "numeric" };

/// Our ids are shorter. The bound keeps an errand within the cookie.
const MAX_ID_BYTES: usize = 128;

/// The name and value of a button that revokes.
type Errand = (String, String);

pub enum Step {
    Done(SignedIn),
    /// The person has just signed in to finish what this form asked for. The caller does that, and has
    /// its page [remember](Steps::remember) the sign-in.
    Resumed(SignedIn, Fields),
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

    /// Each purpose has a cookie of its own, so that a sign-in in one tab does not end another tab's.
    fn cookie_name(&self) -> String {
        format!("{}_{}", self.goal.name, self.rules.sealer.hash("cookie", &[self.rules.purpose]))
    }

    pub async fn sign_out(&self) -> Result<Response> {
        if let Some(person) = self.signed_in() {
            let mark = self.rules.sign_out_mark(&self.visit.edge.company, &person);
            self.visit.edge.guard(&mark.key).ask(&mark).await?;
        }
        Ok(self.visit.set_sign_in_cookie(self.visit.reload(), &self.cookie_name(), ""))
    }

    /// Only the page of an account has a button to sign out.
    async fn has_signed_out(&self, person: &SignedIn) -> Result<bool> {
        if self.goal.is_one_request {
            return Ok(false);
        }
        let key = self.rules.sign_out_mark(&self.visit.edge.company, person).key;
        self.visit.edge.guard(&key).ask(&IsSpent(key.clone())).await
    }

    pub fn progress(&self) -> Option<Progress> {
        self.rules.open(&self.visit.cookie(&self.cookie_name())?)
    }

    pub fn signed_in(&self) -> Option<SignedIn> {
        match self.progress()? {
            Progress::SignedIn(person) => Some(person),
            Progress::Challenged(_) => None,
        }
    }

    /// The revocation that a form asks for. It is carried through the sign-in, and then made (R10).
    fn errand_in(&self, form: &Fields) -> Option<Errand> {
        let revokes = |(name, id): &&Errand| {
            [DELEGATION_FIELD, RELATIONSHIP_FIELD].contains(&name.as_str())
                && id.len() <= MAX_ID_BYTES
        };
        form.0.iter().find(revokes).filter(|_| !self.goal.is_one_request).cloned()
    }

    pub async fn next(&self, form: Option<&Fields>) -> Result<Step> {
        let posted = |field: &Field| form.and_then(|form| form.get(field.name));
        let errand = form.and_then(|form| self.errand_in(form));
        if let Some(typed) = posted(&CONTACT) {
            if form.is_some_and(|form| form.get(SHOW_AGAIN).is_some()) {
                return Ok(Step::Show(self.contact_page(200, typed, None, errand.as_ref())));
            }
            return self.send_code(typed, errand).await.map(Step::Show);
        }
        let progress = match self.progress() {
            Some(Progress::SignedIn(person)) if self.has_signed_out(&person).await? => None,
            progress => progress,
        };
        let restarts = self.visit.request.query("restart").is_some();
        Ok(Step::Show(match (progress, posted(&CODE)) {
            (Some(Progress::Challenged(challenge)), _) if restarts => {
                self.contact_page(200, &challenge.contact, None, challenge.errand.as_ref())
            }
            _ if restarts => self.contact_page(200, "", None, None),
            (Some(Progress::SignedIn(_)), Some(_)) if errand.is_none() => self.visit.reload(),
            (Some(Progress::SignedIn(person)), _) => return Ok(Step::Done(person)),
            (Some(Progress::Challenged(challenge)), Some(typed)) => {
                return self.check_code(&challenge, typed).await;
            }
            _ if form.is_some() => {
                self.contact_page(403, "", Some("contact.signed_out"), errand.as_ref())
            }
            (Some(Progress::Challenged(challenge)), None) => self.code_page(200, &challenge, None),
            (None, _) => self.contact_page(200, "", None, None),
        }))
    }

    pub fn restart_link(visit: &Visit, key: &str) -> Markup {
        visit.link(&format!("{}&restart=1", visit.url()), key)
    }

    /// Says that a revocation waits for the sign-in, and keeps it in the form.
    fn errand_note(&self, errand: Option<&Errand>) -> Markup {
        html! {
            @if let Some((name, id)) = errand {
                p part="warning" { (self.visit.words().text("overview.not_stopped")) }
                input type="hidden" name=(name) value=(id);
            }
        }
    }

    fn contact_page(
        &self,
        status: u16,
        typed: &str,
        problem: Option<&str>,
        errand: Option<&Errand>,
    ) -> Response {
        let card = self.visit.ask_with_note(&CONTACT, self.errand_note(errand), typed, problem);
        let (heading, form) =
            (self.visit.words().text("contact.title"), self.visit.post_form(card));
        match errand {
            Some(_) => self.visit.page_with_choices(status, &heading, form),
            None => self.visit.page(status, &heading, form),
        }
    }

    /// The page cannot say whether a code was sent, since that would reveal who is a customer. So it
    /// always says what to do if none comes.
    fn code_page(&self, status: u16, challenge: &Challenge, problem: Option<&str>) -> Response {
        let words = self.visit.words();
        let note = html! {
            p part="account" {
                (words.text("code.contact")) " " bdi part="account-name" dir="ltr" { (challenge.contact) }
            }
            (self.errand_note(challenge.errand.as_ref()))
        };
        let content = html! {
            (self.visit.post_form(self.visit.ask_with_note(&CODE, note, "", problem)))
            p.help { (words.text("code.help")) }
            (Self::restart_link(self.visit, "code.again"))
        };
        self.visit.page(status, &words.text("code.title"), content)
    }

    pub fn remember(&self, response: Response, progress: Progress) -> Result<Response> {
        Ok(self.visit.set_sign_in_cookie(
            response,
            &self.cookie_name(),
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

    async fn send_code(&self, typed: &str, errand: Option<Errand>) -> Result<Response> {
        let Some(contact) = Contact::parse(typed) else {
            return Ok(self.contact_page(400, typed, Some("contact.malformed"), errand.as_ref()));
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
        let ask = AskForCode::new(sealer, self.goal.name, &contact, customer_id.as_deref());
        let (ticket, message) = edge.guard(&ask.key).ask(&ask).await?;
        let (id, code) = (edge.random_text()?, ticket.code(sealer)?);
        let may_send = self.may_send(message, customer_id.is_some(), &id).await?;
        if let Some(customer_id) = customer_id.as_ref().filter(|_| may_send) {
            self.send_in_background(customer_id, &contact, &code)?;
        }
        let mut challenge = self.rules.challenge(id, customer_id, contact.kind, &code);
        (challenge.contact, challenge.errand) = (contact.value, errand);
        self.remember(self.visit.reload(), Progress::Challenged(challenge.with_ticket(ticket)))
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

    async fn check_code(&self, challenge: &Challenge, typed: &str) -> Result<Step> {
        let ask_again = |problem| Ok(Step::Show(self.code_page(400, challenge, Some(problem))));
        let Some(code) = parse_code(typed) else { return ask_again("code.malformed") };
        let edge = self.visit.edge;
        let limit = edge.company.config.rate_limits.guesses_per_visitor;
        edge.count(&self.visit.counter("guesses by this visitor", limit)).await?;
        let Challenge { contact, errand, .. } = challenge;
        let spent =
            || Ok(Step::Show(self.contact_page(400, contact, Some("code.spent"), errand.as_ref())));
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
            return ask_again("code.wrong");
        };
        let use_code = UseCode { ticket, browser: self.visit.form_token() };
        if !guard.ask(&use_code).await? || self.has_signed_out(&person).await? {
            return spent();
        }
        match errand {
            Some(errand) => Ok(Step::Resumed(person, Fields(vec![errand.clone()]))),
            None => self.remember(self.visit.reload(), Progress::SignedIn(person)).map(Step::Show),
        }
    }
}
