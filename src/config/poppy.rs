//! The settings of the Poppy path.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::check::{Checked, require};
use super::folding::words;
use super::{Action, ActionKind, Config};

/// Whole words, by language tag. Case, accents and punctuation make no difference.
pub type Phrases = BTreeMap<String, Vec<String>>;

/// Relationships inside a Poppy 1.0 conversation, for agents that have no inbox.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Poppy {
    pub enabled: bool,
    /// The one OAuth scope of a Poppy sign-in.
    pub scope: String,
    /// Words that ask for a relationship and name no action.
    pub phrases: Phrases,
    /// What those words are offered. By default the first question.
    pub default_action: Option<String>,
}

impl Default for Poppy {
    fn default() -> Self {
        let list = |phrases: &[&str]| phrases.iter().map(|&phrase| phrase.to_owned()).collect();
        let english = ["vxp relationship", "alert me", "notify me", "contact me", "let me know"];
        let spanish = ["avísame", "avísenme", "contactarme", "contáctame", "alerta", "alertas"];
        let mut phrases = Phrases::new();
        phrases.extend([("en".into(), list(&english)), ("es".into(), list(&spanish))]);
        Self { enabled: false, scope: "account".into(), phrases, default_action: None }
    }
}

impl Config {
    /// The company's site as an OAuth resource (RFC 9728).
    pub fn poppy_resource(&self) -> String {
        let scheme = self.issuer.split(':').next().unwrap_or_default();
        format!("{scheme}://{}", self.domain().to_ascii_lowercase())
    }

    /// R12: what is offered to an agent that names no action.
    pub fn default_action(&self) -> Option<&Action> {
        match &self.poppy.default_action {
            Some(id) => self.action(id),
            None => self.actions.iter().find(|action| match action.kind {
                ActionKind::Question => true,
                ActionKind::Notice | ActionKind::Proposal => false,
            }),
        }
    }
}

pub(super) fn check(config: &Config) -> Checked {
    let Poppy { scope, phrases, default_action, .. } = &config.poppy;
    // A scope must be one token (RFC 6749 §3.3).
    let is_token = scope.bytes().all(|c| c.is_ascii_graphic() && !br#""\"#.contains(&c));
    require(is_token && !scope.is_empty(), "poppy.scope", "must be one word, such as account")?;
    let is_known = default_action.is_none() || config.default_action().is_some();
    require(is_known, "poppy.default_action", "must be the id of one of actions")?;
    check_phrases("poppy", phrases)?;
    for (index, action) in config.actions.iter().enumerate() {
        check_phrases(&format!("actions[{index}]"), &action.phrases)?;
        for (at, option) in action.options.iter().enumerate() {
            check_phrases(&format!("actions[{index}].options[{at}]"), &option.phrases)?;
        }
    }
    Ok(())
}

fn check_phrases(owner: &str, phrases: &Phrases) -> Checked {
    phrases.iter().try_for_each(|(language, list)| {
        let have_words = list.iter().all(|phrase| !words(phrase).is_empty());
        require(have_words, &format!("{owner}.phrases.{language}"), "each needs at least one word")
    })
}
