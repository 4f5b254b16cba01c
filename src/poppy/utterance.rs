//! What the company says in a conversation: VXP's payloads, and readable text for each.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::event::MessageContent;
use super::{DATA_KEY, offer};
use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::clock::Instant;
use crate::config::language::same_language;
use crate::config::{Action, ActionKind, Config, Phrases};
use crate::consent::compose::action_text;
use crate::consent::words::{Intl, Words, plain_line};
use crate::error::Code;
use crate::json::merged;
use crate::outbox::payload::{self, Content};
use crate::outbox::wording::own_label;

const MAX_QUESTIONS_LISTED: usize = 10;

#[derive(Debug, Serialize, Deserialize)]
pub enum Utterance {
    Vxp(payload::Payload),
    /// The open questions, each as its action and its content.
    AskBack(Vec<(String, Content)>),
    Help,
    SignIn,
    NoHandoff,
    Failed,
    /// A `reply_error` that also has the `decision` and the `receipt` of the answer that counted.
    AlreadyAnswered {
        alert_id: String,
        recorded: Map<String, Value>,
    },
}

/// An agent reads these texts first, and localizes numbers and times for its own user.
pub struct Unlocalized;

impl Intl for Unlocalized {
    fn plural(&self, _: &str, count: u64) -> String {
        if count == 1 { "one" } else { "other" }.into()
    }

    fn number(&self, _: &str, number: u64) -> String {
        number.to_string()
    }

    fn date(&self, _: &str, at: Instant) -> String {
        at.rfc3339()
    }

    fn date_and_time(&self, _: &str, at: Instant) -> String {
        at.rfc3339()
    }
}

pub(super) fn words<'a>(config: &'a Config, locale: &'a str) -> Words<'a> {
    Words { config, intl: &Unlocalized, locale }
}

fn listed(heading: String, items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().fold(heading, |text, item| format!("{text}\n- {item}"))
}

fn with_actions(words: &Words, heading: String, actions: &[String]) -> String {
    listed(heading, actions.iter().map(|id| action_text(words, id)))
}

impl Utterance {
    pub(super) fn content(&self, words: &Words) -> MessageContent {
        let text = match self {
            Self::Vxp(payload) => {
                let data = Some(json!({DATA_KEY: payload}));
                return MessageContent { text: payload.text(words), data };
            }
            Self::AlreadyAnswered { alert_id, recorded } => {
                let (alert_id, error) = (Some(alert_id.clone()), Code::AlreadyAnswered);
                let refusal = payload::Payload::ReplyError { alert_id, error, options: None };
                let data = Some(json!({DATA_KEY: merged(json!(refusal), json!(recorded))}));
                return MessageContent { text: refusal.text(words), data };
            }
            Self::AskBack(open) => {
                let key = if open.len() == 1 { "poppy.unclear" } else { "poppy.which" };
                let questions = open.iter().take(MAX_QUESTIONS_LISTED);
                listed(words.text(key), questions.map(|(action, it)| request(words, action, it)))
            }
            Self::Help => help(words),
            Self::SignIn => words.text("poppy.sign_in"),
            Self::NoHandoff => words.text("poppy.no_handoff"),
            Self::Failed => words.text("problem.unavailable"),
        };
        MessageContent { text, data: None }
    }
}

impl payload::Payload {
    fn text(&self, words: &Words) -> String {
        match self {
            Self::RelationshipOffer { approval_url, actions, limits } => {
                let values = [
                    ("limit", &*words.count("messages", limits.max_per_day.into())),
                    ("duration", &words.duration(limits.duration_seconds)),
                ];
                let terms = with_actions(words, words.text_with("poppy.offer", &values), actions);
                let lifetime = words.duration(offer::LIFETIME_SECONDS);
                let values = [("duration", &*lifetime), ("url", approval_url)];
                format!("{terms}\n{}", words.text_with("poppy.approve_at", &values))
            }
            Self::Relationship { actions, expires_at, .. } => {
                let heading = words.text_with("poppy.in_force", &[("date", expires_at)]);
                with_actions(words, heading, actions)
            }
            Self::RelationshipAgreement { actions, limits, expires_at, .. } => {
                let limit = words.count("messages", limits.max_per_day.into());
                let values = [("limit", &*limit), ("date", expires_at)];
                with_actions(words, words.text_with("poppy.agreement", &values), actions)
            }
            Self::CompanyRequest { action, content, .. } => request(words, action, content),
            Self::ReplyReceipt { decision, .. } => {
                words.text_with("poppy.receipt", &[("decision", decision)])
            }
            Self::ReplyError { error, .. } => {
                let code = json!(error);
                words.text(&format!("poppy.refused.{}", code.as_str().unwrap_or_default()))
            }
        }
    }
}

/// A signed request does not name its kind, so the kind is read from the members of its content.
fn kind_of(content: &Content) -> ActionKind {
    if content.get("options").is_some_and(Value::is_array) {
        ActionKind::Question
    } else if content.contains_key("proposal_id") {
        ActionKind::Proposal
    } else {
        ActionKind::Notice
    }
}

fn request(words: &Words, action: &str, content: &Content) -> String {
    let member = |name| {
        plain_line(content.get(name).and_then(Value::as_str).unwrap_or_default(), MAX_SUMMARY_CHARS)
    };
    let options = content.get("options").and_then(Value::as_array);
    let configured = words.config.action(action).map_or(&[][..], |action| &action.options);
    let option = |id: &str| {
        let wording = configured.iter().find(|it| it.id == id);
        let label = own_label(content, id).or_else(|| words.wording(&wording?.wording));
        format!("\"{}\"", plain_line(label.unwrap_or(id), MAX_SUMMARY_CHARS))
    };
    let choices: Vec<_> =
        options.into_iter().flatten().filter_map(Value::as_str).map(option).collect();
    let key = match kind_of(content) {
        ActionKind::Question => "poppy.question",
        ActionKind::Proposal => "poppy.proposal",
        ActionKind::Notice => "poppy.notice",
    };
    let values = [
        ("reference", &*member("order_ref")),
        ("summary", &member("summary")),
        ("options", &choices.join(" / ")),
        ("date", &member("expires_at")),
    ];
    words.text_with(key, &values)
}

/// Each action, with words that ask for it.
fn help(words: &Words) -> String {
    let in_language = |phrases: &Phrases| {
        let (_, list) = phrases.iter().find(|(tag, _)| same_language(tag, words.locale))?;
        list.first().cloned()
    };
    let line = |action: &Action| {
        let phrase = in_language(&action.phrases).unwrap_or_else(|| action.id.clone());
        format!("\"{phrase}\": {}", action_text(words, &action.id))
    };
    listed(words.text("poppy.help"), words.config.actions.iter().map(line))
}

pub use crate::released::poppy_utterance::*;
