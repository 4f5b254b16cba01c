//! Understanding words, with no guessing: which actions are asked for (R12), which option is chosen (R16).

use crate::config::folding::{folded, words};
use crate::config::{Action, AnswerOption, Config, Phrases};
use crate::outbox::entry::Entry;
use crate::outbox::wording::own_label;

const NEGATIONS: &str = "no not never dont doesnt wont cannot cant stop without cancel revoke \
    nunca jamas ni sin deja deje dejen cancela cancelar revoca revocar";
const RENEWALS: &str = "renew renovar renueva renueven";
/// Words that may accompany an option without changing its meaning. Any other word makes the answer
/// unclear.
const COURTESIES: &str = "please thanks thank you yes ok okay i it the this my order booking room \
    reservation por favor gracias si yo el la lo este esta mi pedido orden reserva habitacion";
/// Other forms of the options that the draft names.
const OPTION_FORMS: [(&str, &str); 4] = [
    ("confirmar", "confirm confirmed confirmo confirma confirme confirmen confirmalo confirmado"),
    ("bloquear", "block bloqueo bloquea bloquee bloqueen bloquealo bloqueala bloqueenlo"),
    ("mantener", "hold keep mantengo manten mantenga mantengan mantenla mantenlo mantenganla"),
    ("liberar", "release libero libera libere liberen liberala liberalo liberenla"),
];
/// Signs that cannot turn an answer around, as a question mark or an emoji can.
const HARMLESS_SIGNS: &str = ".,;:!¡'’\"“”«»-_#/";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn find(words: &[String], phrase: &[String]) -> Option<usize> {
    words.windows(phrase.len().max(1)).position(|window| window == phrase)
}

/// Removes `phrase` from `words`. Gives false if it was not there.
fn remove(words: &mut Vec<String>, phrase: &[String]) -> bool {
    find(words, phrase).map(|at| words.drain(at..at + phrase.len()).count()).is_some()
}

pub struct Ask<'c> {
    pub actions: Vec<String>,
    /// Whether the text named any action. If not, `actions` is the company's default.
    pub names_actions: bool,
    pub language: Option<&'c str>,
}

pub struct Text<'t>(&'t str);

/// A phrase that asks, and for which action, if it names one.
struct Cue<'c> {
    words: Vec<String>,
    action: Option<&'c str>,
    language: Option<&'c str>,
}

fn cues(config: &Config) -> Vec<Cue<'_>> {
    fn listed<'c>(phrases: &'c Phrases, action: Option<&'c str>) -> impl Iterator<Item = Cue<'c>> {
        phrases.iter().flat_map(move |(language, list)| {
            list.iter().map(move |it| Cue { words: words(it), action, language: Some(language) })
        })
    }
    let mut cues: Vec<_> = listed(&config.poppy.phrases, None).collect();
    for Action { id, phrases, .. } in &config.actions {
        cues.extend(listed(phrases, Some(id)));
        cues.push(Cue { words: words(id), action: Some(id), language: None });
    }
    cues
}

/// The entry's action, with the request's own options if it brought any.
fn as_asked(config: &Config, entry: &Entry) -> Option<Action> {
    let action = config.action(&entry.claims.action)?.clone();
    let own = |id: &String| {
        let wording = [(String::new(), own_label(&entry.claims.content, id)?.to_owned())].into();
        Some(AnswerOption { id: id.clone(), wording, phrases: Phrases::new() })
    };
    let options: Option<_> = entry.question.as_ref()?.options.iter().map(own).collect();
    Some(Action { options: options.unwrap_or(action.options), ..action })
}

/// Every way to name an option, the longest first.
fn option_phrases(action: Option<&Action>, id: &str) -> Vec<Vec<String>> {
    let option = action.and_then(|action| action.options.iter().find(|option| option.id == id));
    let configured = option.into_iter().flat_map(|option| {
        option.wording.values().chain(option.phrases.values().flatten()).map(String::as_str)
    });
    let forms = OPTION_FORMS.iter().filter(|(known, _)| *known == id);
    let forms = forms.flat_map(|(_, forms)| forms.split(' '));
    let mut phrases = Vec::new();
    for phrase in configured.chain(forms).chain([id]).map(words) {
        let bare = phrase.iter().filter(|word| !is_among(COURTESIES, word)).cloned().collect();
        phrases.extend([phrase, bare]);
    }
    phrases.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
    phrases
}

impl<'t> Text<'t> {
    pub fn new(text: &'t str) -> Self {
        Self(text)
    }

    pub fn has(&self, phrase: &str) -> bool {
        find(&words(self.0), &words(phrase)).is_some()
    }

    pub(super) fn asks_to_renew(&self) -> bool {
        words(self.0).iter().any(|word| is_among(RENEWALS, word))
    }

    /// A sentence in which a negation comes before the first phrase asks for nothing.
    pub fn ask<'c>(&self, config: &'c Config) -> Option<Ask<'c>> {
        let cues = cues(config);
        let mut heard = Vec::new();
        for sentence in self.0.split([';', '!', '?', '\n']).flat_map(|it| it.split(". ")) {
            let words = words(sentence);
            let found: Vec<_> =
                cues.iter().filter_map(|cue| Some((find(&words, &cue.words)?, cue))).collect();
            let start = found.iter().map(|(at, _)| *at).min().unwrap_or(0);
            let is_negated = words.iter().take(start).any(|word| is_among(NEGATIONS, word));
            heard.extend(found.into_iter().filter(|_| !is_negated).map(|(_, cue)| cue));
        }
        let is_named = |action: &&Action| heard.iter().any(|cue| cue.action == Some(&action.id));
        let mut actions: Vec<_> = config.actions.iter().filter(is_named).collect();
        let names_actions = !actions.is_empty();
        if !names_actions {
            if heard.is_empty() {
                return None;
            }
            actions.push(config.default_action()?);
        }
        // An action's id is in no language, even if a phrase is part of it.
        let language = heard.iter().map(|cue| cue.language).collect::<Option<Vec<_>>>();
        Some(Ask {
            actions: actions.into_iter().map(|action| action.id.clone()).collect(),
            names_actions,
            language: language.and_then(|languages| languages.first().copied()),
        })
    }

    /// The one option that the text names, if all the rest is `reference` or courtesy.
    fn choice<'o>(
        &self,
        action: Option<&Action>,
        options: &'o [String],
        reference: &str,
    ) -> Option<&'o str> {
        let is_harmless =
            |c: char| c.is_alphanumeric() || c.is_whitespace() || HARMLESS_SIGNS.contains(c);
        if !folded(self.0).chars().all(is_harmless) {
            return None;
        }
        let mut said = words(self.0);
        remove(&mut said, &words(reference));
        let is_chosen = |option: &&String| {
            let mut rest = said.clone();
            let is_named = option_phrases(action, option).iter().any(|it| remove(&mut rest, it));
            let others = options.iter().filter(|other| other != option);
            let mut rivals = others.flat_map(|other| option_phrases(action, other));
            is_named
                && rest.iter().all(|word| is_among(COURTESIES, word))
                && rivals.all(|phrase| find(&rest, &phrase).is_none())
        };
        let mut chosen = options.iter().filter(is_chosen);
        chosen.next().filter(|_| chosen.next().is_none()).map(String::as_str)
    }

    pub(super) fn chosen_option<'e>(&self, config: &Config, entry: &'e Entry) -> Option<&'e str> {
        let options = &entry.question.as_ref()?.options;
        self.choice(as_asked(config, entry).as_ref(), options, &entry.target.id)
    }

    /// Whether the text would answer any of the company's kinds of question.
    pub fn is_some_answer(&self, config: &Config) -> bool {
        config.actions.iter().any(|action| {
            let options: Vec<_> = action.options.iter().map(|option| option.id.clone()).collect();
            self.choice(Some(action), &options, "").is_some()
        })
    }

    pub(super) fn mentions_option(&self, config: &Config, entry: &Entry) -> bool {
        let (action, said) = (as_asked(config, entry), words(self.0));
        let options = entry.question.iter().flat_map(|question| &question.options);
        options
            .flat_map(|id| option_phrases(action.as_ref(), id))
            .any(|it| find(&said, &it).is_some())
    }
}

#[cfg(test)]
mod tests;
