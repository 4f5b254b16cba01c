//! The words that travel with a request, so that an agent can show more than ids.

use super::body::{Body, LabelledOption};
use super::entry::Entry;
use super::shapes::Content;
use crate::config::language::same_language;
use crate::config::{Action, Config};
use crate::consent::words::wording_in;

/// A request's action, in the request's language.
#[derive(Clone, Copy)]
pub(super) struct Worded<'a> {
    config: &'a Config,
    action: &'a Action,
    body: &'a Body,
    pub locale: &'a str,
}

impl<'a> Worded<'a> {
    /// The language is the send's or else the person's, if the action is worded in it. Otherwise it is
    /// the company's.
    pub fn new(
        config: &'a Config,
        action: &'a Action,
        body: &'a Body,
        consented_in: Option<&'a str>,
    ) -> Self {
        let is_worded = |wanted: &&str| action.wording.keys().any(|tag| same_language(tag, wanted));
        let locale = body.locale.as_deref().into_iter().chain(consented_in).find(is_worded);
        Self { config, action, body, locale: locale.unwrap_or(&config.company.locale) }
    }

    pub fn options(&self) -> Vec<LabelledOption> {
        let configured = self.action.options.iter().map(|option| LabelledOption {
            id: option.id.clone(),
            label: wording_in(self.config, self.locale, &option.wording)
                .unwrap_or(&option.id)
                .into(),
        });
        self.body.options.clone().unwrap_or_else(|| configured.collect())
    }

    /// The content of a notice. The other kinds add to it.
    pub fn content(&self, replaced: Option<&Entry>) -> Content {
        let options = self.options();
        let labels = options.iter().map(|it| (it.id.clone(), it.label.clone()));
        Content {
            summary: self.body.summary.clone().unwrap_or_default(),
            order_ref: Some(self.body.target.id.clone()),
            locale: Some(self.locale.into()),
            title: wording_in(self.config, self.locale, &self.action.wording).map(str::to_owned),
            option_labels: (!options.is_empty()).then(|| labels.collect()),
            open_options: self.body.options.as_ref().map(|_| true),
            data: self.body.data.clone(),
            replaces: replaced.map(|entry| entry.claims.jti.clone()),
            question: None,
            proposal: None,
        }
    }
}

/// The label of an option that a request brought itself. A configured one is worded for each reader.
pub(crate) fn own_label<'c>(
    content: &'c super::payload::Content,
    option_id: &str,
) -> Option<&'c str> {
    content.get("open_options")?;
    content.get("option_labels")?.get(option_id)?.as_str()
}
