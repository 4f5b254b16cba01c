//! Turns a request into the view that the person decides on (R3).

use super::decision::Answered;
use super::request::ConsentRequest;
use super::view::{
    Account, Asides, Capabilities, CapabilityLine, Choice, ChoiceOption, Outcome, Prompt,
    Relationship, ReviewLink, Status, View,
};
use super::words::{Intl, Words, plain_line};
use crate::clock::{DAY, HOUR, Instant};
use crate::config::{Config, path};
use crate::jose::sha256_base64url;
use crate::oauth::details::{CapabilityEntry, Details};
use crate::oauth::terms::Terms;

const MAX_AGENT_NAME_CHARS: usize = 60;
const MAX_ACCOUNT_CHARS: usize = 100;
const MAX_RESOURCE_CHARS: usize = 200;
const LOWER_LIMITS: [u64; 10] = [500, 200, 100, 50, 20, 10, 5, 3, 2, 1];
const SHORTER_DURATIONS: [u64; 7] = [365 * DAY, 180 * DAY, 90 * DAY, 30 * DAY, 7 * DAY, DAY, HOUR];

/// `resources` describes each of the request's capability lines, in order. The view depends on nothing
/// but these arguments, so composing it again tells whether a `view_id` is still current.
pub fn compose(
    config: &Config,
    intl: &dyn Intl,
    request: &ConsentRequest,
    status: Status,
    resources: &[String],
    locale: &str,
) -> View {
    let words = Words { config, intl, locale };
    let state = match status {
        Status::Pending if request.user_code.is_none() => "offer",
        Status::Pending => "pending",
        Status::Expired => "expired",
        Status::Decided => "decided",
        Status::WrongAccount => "wrong_account",
    };
    let Outcome { title, message } = headline(&words, state);
    identified(View {
        view_id: String::new(),
        status,
        locale: locale.to_owned(),
        company: config.company.name.clone(),
        title,
        message,
        prompt: (status == Status::Pending).then(|| prompt(&words, request, resources)),
    })
}

/// The pending view of a customer who has approved this agent before.
#[doc(hidden)]
pub fn already_connected(words: &Words, view: View) -> View {
    let asks_for_contact = view.prompt.as_ref().is_some_and(|it| it.relationship.is_some());
    let note = words.text(if asks_for_contact { "pending.replaces" } else { "pending.adds" });
    identified(View { message: format!("{note} {}", view.message), ..view })
}

/// The view of a decided request, for the customer who decided it. It says what they did, and not what
/// is allowed now, since they may have revoked it.
#[doc(hidden)]
pub fn as_answered(words: &Words, view: View, answered: Answered) -> View {
    let message = words.text(match answered {
        Answered::Denied => "decided.denied",
        Answered::Approved => "decided.approved",
        Answered::ApprovedWithContact => "decided.approved_with_contact",
    });
    identified(View { message, ..view })
}

/// `account_name` is what the person knows the signed-in account by.
#[doc(hidden)]
pub fn asides(words: &Words, status: Status, account_name: Option<&str>) -> Asides {
    let account = account_name.filter(|_| status != Status::Expired).map(|name| Account {
        label: words.text("account.label"),
        name: plain_line(name, MAX_ACCOUNT_CHARS),
        other: words.text("contact.other_account"),
    });
    let review = (status == Status::Decided).then(|| ReviewLink {
        note: words.text("decided.how_to_stop"),
        text: words.text("relationship.stop_link"),
        url: relationships_url(words),
    });
    Asides { account, review }
}

/// Sets the view's id, which is a digest of everything that it shows.
fn identified(mut view: View) -> View {
    view.view_id.clear();
    let digest = sha256_base64url(serde_json::to_vec(&view).unwrap_or_default());
    View { view_id: format!("{}.{digest}", view.locale), ..view }
}

fn headline(words: &Words, state: &str) -> Outcome {
    Outcome {
        title: words.text(&format!("{state}.title")),
        message: words.text(&format!("{state}.message")),
    }
}

fn prompt(words: &Words, request: &ConsentRequest, resources: &[String]) -> Prompt {
    let terms = request.details.relationship.as_ref();
    Prompt {
        agent_label: words.text("pending.agent"),
        agent_name: agent_name(request.client_name.as_deref()),
        agent_host: host(&request.client_id),
        user_code: request.user_code.as_ref().map(ToString::to_string),
        capabilities: capabilities(words, request, resources),
        relationship: terms.map(|terms| relationship(words, terms, request.created_at)),
        approve: words.text("decision.approve"),
        deny: words.text("decision.deny"),
        unsent: words.text("decision.unsent"),
        changed: words.text("decision.changed"),
        approved: headline(words, "approved"),
        denied: headline(words, "denied"),
    }
}

/// The URL's host in ASCII, with any port, so that a look-alike name shows as its Punycode.
pub(crate) fn host(url: &str) -> String {
    crate::unicode::Url::parse(url).map(|url| url.authority().to_owned()).unwrap_or_default()
}

pub(crate) fn agent_name(claimed: Option<&str>) -> Option<String> {
    claimed.map(|name| plain_line(name, MAX_AGENT_NAME_CHARS)).filter(|name| !name.is_empty())
}

#[doc(hidden)]
pub fn action_text(words: &Words, id: &str) -> String {
    let action = words.config.action(id);
    let text = action.and_then(|it| words.wording(&it.wording)).unwrap_or(id);
    if action.is_some_and(|it| it.open_options) {
        return words.text_with("relationship.choices_vary", &[("action", text)]);
    }
    text.to_owned()
}

pub(crate) fn capability_lines(
    words: &Words,
    details: &Details,
    resources: &[String],
) -> Vec<CapabilityLine> {
    let line = |(index, (id, entry)): (usize, (&str, &CapabilityEntry))| {
        let wording = words.config.capability(id).and_then(|it| words.wording(&it.wording));
        let resource = resources.get(index).unwrap_or(&entry.identifier);
        CapabilityLine {
            text: wording.unwrap_or(id).to_owned(),
            resource: plain_line(resource, MAX_RESOURCE_CHARS),
            spending_limit: entry.max_total_clp.map(|amount| {
                let amount = words.intl.number(words.locale, amount);
                words.text_with("capabilities.spending_limit", &[("amount", &amount)])
            }),
        }
    };
    let sign_in = details.scope.iter().map(|_| CapabilityLine {
        text: words.text("sign_in.scope"),
        resource: words.text("sign_in.resource"),
        spending_limit: None,
    });
    details.capability_lines().enumerate().map(line).chain(sign_in).collect()
}

fn capabilities(
    words: &Words,
    request: &ConsentRequest,
    resources: &[String],
) -> Option<Capabilities> {
    let lines = capability_lines(words, &request.details, resources);
    (!lines.is_empty()).then(|| {
        let validity = words.validity(request.created_at, words.config.capability_seconds);
        let kind = if request.details.scope.is_some() { "sign_in" } else { "capabilities" };
        Capabilities {
            heading: words.text("capabilities.heading"),
            lines,
            validity: words.text_with(&format!("{kind}.validity"), &[("validity", &validity)]),
        }
    })
}

fn relationship(words: &Words, terms: &Terms, from: Instant) -> Relationship {
    let text = |key: &str| words.text(&format!("relationship.{key}"));
    let action = |id: &String| ChoiceOption { value: id.clone(), text: action_text(words, id) };
    let limits = asked_then_less(terms.limits.max_per_day.into(), &LOWER_LIMITS, |count| {
        words.count("messages", count)
    });
    let durations = asked_then_less(terms.limits.duration_seconds, &SHORTER_DURATIONS, |seconds| {
        words.validity(from, seconds)
    });
    Relationship {
        checkbox: text("checkbox"),
        hint: text("hint"),
        actions: Choice {
            label: text("actions"),
            options: terms.actions.iter().map(action).collect(),
        },
        max_per_day: Choice { label: text("limit"), options: limits },
        duration_seconds: Choice { label: text("validity"), options: durations },
        how_to_stop: text("how_to_stop"),
        stop_link: text("stop_link"),
        stop_url: relationships_url(words),
        unchecked: text("unchecked"),
        no_actions: text("no_actions"),
        granted: text("granted"),
        withheld: text("withheld"),
    }
}

fn relationships_url(words: &Words) -> String {
    let hosted = || format!("{}?locale={}", words.config.url(path::RELATIONSHIPS), words.locale);
    words.config.relationships_url.clone().unwrap_or_else(hosted)
}

fn asked_then_less(asked: u64, steps: &[u64], say: impl Fn(u64) -> String) -> Vec<ChoiceOption> {
    let values = std::iter::once(asked).chain(steps.iter().copied().filter(|step| *step < asked));
    values.map(|value| ChoiceOption { value: value.to_string(), text: say(value) }).collect()
}
