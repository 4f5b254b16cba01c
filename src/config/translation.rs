//! What a company has yet to translate, and the catalog to translate it from.

use std::collections::{BTreeMap, BTreeSet};

use super::language::{ENGLISH, built_in, lookup, offered, same_language, same_writing, widening};
use super::{Config, Wording};

const MAX_NAMED: usize = 8;

fn english() -> impl Iterator<Item = (&'static String, &'static String)> {
    built_in(ENGLISH).into_iter().flatten()
}

fn translated<'a>(config: &'a Config, locale: &str, key: &str) -> Option<&'a str> {
    widening(locale).find_map(|tag| lookup(config, tag, key))
}

/// Every text of a language, with English in the place of those that it lacks. `plurals` are the
/// language's CLDR categories.
pub fn catalog(
    config: &Config,
    locale: &str,
    plurals: &[String],
    only_missing: bool,
) -> BTreeMap<String, String> {
    let mut catalog = BTreeMap::new();
    for (key, model) in english().filter(|(key, _)| !key.ends_with(".one")) {
        let fallback = match translated(config, locale, key) {
            Some(_) if only_missing => continue,
            own => own.unwrap_or(model),
        };
        let forms = match key.strip_suffix(".other") {
            Some(noun) => plurals.iter().map(|category| format!("{noun}.{category}")).collect(),
            None => vec![key.clone()],
        };
        for form in forms {
            let text = translated(config, locale, &form).unwrap_or(fallback).to_owned();
            catalog.insert(form, text);
        }
    }
    catalog
}

/// The keys that a language lacks. Of a plural's forms, it needs only `other`.
fn missing_keys(config: &Config, locale: &str) -> Vec<&'static str> {
    let keys = english().map(|(key, _)| key.as_str()).filter(|key| !key.ends_with(".one"));
    keys.filter(|key| translated(config, locale, key).is_none()).collect()
}

/// Each wording with its field.
fn wordings(config: &Config) -> Vec<(String, &Wording)> {
    let mut all = Vec::new();
    for (index, action) in config.actions.iter().enumerate() {
        all.push((format!("actions[{index}].wording"), &action.wording));
        for (at, option) in action.options.iter().enumerate() {
            all.push((format!("actions[{index}].options[{at}].wording"), &option.wording));
        }
    }
    for (index, capability) in config.capabilities.iter().enumerate() {
        all.push((format!("capabilities[{index}].wording"), &capability.wording));
    }
    all
}

fn some_of(names: &[&str]) -> String {
    let named = names.get(..MAX_NAMED).unwrap_or(names).join(", ");
    if names.len() > MAX_NAMED { format!("{named}, …") } else { named }
}

/// Names what a person would be shown in another language than theirs, and what nobody is shown.
pub(super) fn warnings(config: &Config) -> Vec<String> {
    let mut warnings = Vec::new();
    for tag in config.languages.keys().filter(|tag| !widening(tag).any(|it| built_in(it).is_some()))
    {
        let missing = missing_keys(config, tag);
        if !missing.is_empty() {
            let (count, keys) = (missing.len(), some_of(&missing));
            warnings.push(format!(
                "languages.{tag}: lacks {count} of the texts: {keys}; \
                 \"vxp catalog {tag} --missing\" prints them"
            ));
        }
    }

    let wordings = wordings(config);
    let worded = wordings.iter().flat_map(|(_, wording)| wording.keys());
    for tag in worded.chain(config.languages.keys()).collect::<BTreeSet<_>>() {
        let has_tag = |wording: &Wording| wording.keys().any(|it| same_writing(it, tag));
        let lacking = wordings.iter().filter(|(_, wording)| !has_tag(wording));
        let lacking: Vec<_> = lacking.map(|(field, _)| field.as_str()).collect();
        if !offered(config).iter().any(|known| same_language(known, tag)) {
            warnings.push(format!(
                "languages.{tag}: is missing, so the wordings in {tag} are not shown; \
                 \"vxp catalog {tag}\" prints the texts to translate"
            ));
        } else if !lacking.is_empty() {
            warnings.push(format!("{}: no text in {tag}", some_of(&lacking)));
        }
    }
    warnings
}
