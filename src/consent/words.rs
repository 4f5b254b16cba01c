//! Sentences in one locale, for every screen that the person sees.

use super::direction::direction;
use crate::clock::{DAY, HOUR, Instant, MINUTE};
use crate::config::language::{ENGLISH, lookup, same_language, same_writing, widening};
use crate::config::{Config, Wording};
pub use crate::text::plain_line;

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub config: &'a Config,
    pub intl: &'a dyn Intl,
    pub locale: &'a str,
}

impl<'a> Words<'a> {
    /// The language tags in which a text is looked for, in order.
    fn tags(&self) -> impl Iterator<Item = &'a str> {
        widening(self.locale).chain(widening(&self.config.company.locale)).chain([ENGLISH])
    }

    pub fn text(&self, key: &str) -> String {
        self.text_with(key, &[])
    }

    pub fn text_with(&self, key: &str, values: &[(&str, &str)]) -> String {
        let found = self.tags().find_map(|tag| Some((tag, lookup(self.config, tag, key)?)));
        let (tag, template) = found.unwrap_or((self.locale, key));
        if is_message(key) {
            return self.fill(template, values);
        }
        self.fill_in_own_direction(tag, template, values)
    }

    /// Fills a template that is in the language `tag`.
    fn fill_in_own_direction(&self, tag: &str, template: &str, values: &[(&str, &str)]) -> String {
        if direction(tag) == direction(self.locale) {
            return self.fill(template, values);
        }
        // A missing text came from a language that runs the other way. Unless it and its values are
        // kept apart from their surroundings, its words and the parts of a date change places.
        let apart: Vec<_> = values.iter().map(|(name, value)| (*name, isolated(value))).collect();
        let apart: Vec<_> = apart.iter().map(|(name, value)| (*name, value.as_str())).collect();
        isolated(&self.fill(template, &apart))
    }

    /// Words a count with its noun: "1 day", "2 days".
    pub fn count(&self, noun: &str, count: u64) -> String {
        let found = self.tags().find_map(|tag| {
            let form = |category: &str| lookup(self.config, tag, &format!("{noun}.{category}"));
            Some((tag, form(&self.intl.plural(tag, count)).or_else(|| form("other"))?))
        });
        let (tag, template) = found.unwrap_or((self.locale, noun));
        let count = self.intl.number(self.locale, count);
        self.fill_in_own_direction(tag, template, &[("count", &count)])
    }

    /// Words a duration without rounding it: "1 hour and 30 minutes".
    pub fn duration(&self, seconds: u64) -> String {
        let amounts = [
            ("days", seconds / DAY),
            ("hours", seconds % DAY / HOUR),
            ("minutes", seconds % HOUR / MINUTE),
            ("seconds", seconds % MINUTE),
        ];
        let parts = amounts.into_iter().filter(|(_, amount)| *amount > 0);
        let mut parts: Vec<_> = parts.map(|(unit, amount)| self.count(unit, amount)).collect();
        let join = |key, first: &str, second: &str| {
            self.text_with(key, &[("first", first), ("second", second)])
        };
        let last = parts.pop().unwrap_or_else(|| self.count("seconds", 0));
        match parts.into_iter().reduce(|first, second| join("list.middle", &first, &second)) {
            Some(others) => join("list.end", &others, &last),
            None => last,
        }
    }

    /// A duration and, from a day up, the date on which it ends.
    pub fn validity(&self, from: Instant, seconds: u64) -> String {
        let duration = self.duration(seconds);
        if seconds < DAY {
            return duration;
        }
        let date = self.intl.date(self.locale, from.plus_seconds(seconds));
        self.text_with("until", &[("duration", &duration), ("date", &date)])
    }

    /// The company's own words for an action or a capability.
    pub fn wording<'w>(&self, wording: &'w Wording) -> Option<&'w str> {
        wording_in(self.config, self.locale, wording)
    }

    /// Fills a template in one pass, so that braces in a value stay text.
    fn fill(&self, template: &str, values: &[(&str, &str)]) -> String {
        let company = [("company", self.config.company.name.as_str())];
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let filled = piece.split_once('}').and_then(|(name, rest)| {
                let (_, value) = values.iter().chain(&company).find(|(known, _)| *known == name)?;
                Some([*value, rest])
            });
            text.extend(filled.unwrap_or(["{", piece]));
        }
        text
    }
}

pub(crate) fn wording_in<'w>(
    config: &Config,
    locale: &str,
    wording: &'w Wording,
) -> Option<&'w str> {
    let related = |is_near: fn(&str, &str) -> bool| {
        wording.iter().find(|(tag, _)| is_near(tag, locale)).map(|(_, text)| text)
    };
    widening(locale)
        .filter(|tag| same_writing(tag, locale))
        .find_map(|tag| wording.get(tag))
        .or_else(|| related(same_writing))
        .or_else(|| related(same_language))
        .or_else(|| wording.get(&config.company.locale))
        .map(String::as_str)
}

/// Whether the text is sent to a phone or an agent, where a program may read it.
fn is_message(key: &str) -> bool {
    key.starts_with("poppy.") || matches!(key, "code.text" | "overview.code_text")
}

/// Lets the text take its direction from its own first letter (UAX #9 §2.4).
fn isolated(text: &str) -> String {
    format!("\u{2068}{text}\u{2069}")
}

/// The formatting that needs CLDR's data, which the platform has and the core does not.
pub trait Intl {
    /// `zero`, `one`, `two`, `few`, `many` or `other`.
    fn plural(&self, locale: &str, count: u64) -> String;
    fn number(&self, locale: &str, number: u64) -> String;
    /// The day in the company's time zone.
    fn date(&self, locale: &str, at: Instant) -> String;
    /// Like `date`, with the time to the minute and the zone's name.
    fn date_and_time(&self, locale: &str, at: Instant) -> String;
}
