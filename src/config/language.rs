//! The languages on offer: the built-in catalogs, the company's own, and the choice among them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::Config;

type Catalog = BTreeMap<String, String>;

/// The language that has every text.
pub(crate) const ENGLISH: &str = "en";
const PLURAL_CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];
const MAX_TEXT_CHARS: usize = 300;
const MAX_WANTED_TAGS: usize = 20;

static BUILT_IN: LazyLock<[(&str, Catalog); 5]> = LazyLock::new(|| {
    [
        (ENGLISH, include_str!("languages/en.json")),
        ("es", include_str!("languages/es.json")),
        ("pt", include_str!("languages/pt.json")),
        ("fr", include_str!("languages/fr.json")),
        ("de", include_str!("languages/de.json")),
    ]
    .map(|(tag, json)| (tag, crate::json::parse_own(json.as_bytes()).unwrap_or_default()))
});

pub(super) fn built_in(tag: &str) -> Option<&'static Catalog> {
    BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(tag)).map(|(_, catalog)| catalog)
}

/// Finds a text in exactly this language: the company's wording, or else the built-in one.
pub(crate) fn lookup<'a>(config: &'a Config, tag: &str, key: &str) -> Option<&'a str> {
    let reworded = config.languages.get(tag).and_then(|catalog| catalog.get(key));
    reworded.or_else(|| built_in(tag)?.get(key)).map(String::as_str)
}

/// Gives a tag and then its shorter forms: `es-CL`, then `es` (RFC 4647 §3.4).
pub(crate) fn widening(tag: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(tag), |tag| tag.rsplit_once('-').map(|(wider, _)| wider))
}

pub(crate) fn same_language(one: &str, other: &str) -> bool {
    let primary = |tag| widening(tag).last().unwrap_or_default();
    primary(one).eq_ignore_ascii_case(primary(other))
}

/// The script that a tag names, or else implies in a language that is written in several.
fn script(tag: &str) -> String {
    let tag = tag.to_ascii_lowercase();
    let subtags: Vec<_> = tag.split('-').collect();
    let script = match subtags.as_slice() {
        [_, named, ..] if named.len() == 4 => named,
        ["zh", "tw" | "hk" | "mo", ..] => "hant",
        ["zh", ..] => "hans",
        ["sr", "me", ..] => "latn",
        ["sr", ..] => "cyrl",
        _ => "",
    };
    script.to_owned()
}

/// Whether a reader of one can read the other: `zh-TW` and `zh-Hant`, but not `zh-Hans`.
pub(crate) fn same_writing(one: &str, other: &str) -> bool {
    same_language(one, other) && script(one) == script(other)
}

fn configured(config: &Config) -> impl Iterator<Item = &str> {
    std::iter::once(&config.company.locale).chain(config.languages.keys()).map(String::as_str)
}

/// One locale for each language and script, the company's first.
pub fn offered(config: &Config) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    // A company that had to bring its own `pt-BR` to version 0.1 keeps it in the place of `pt`.
    let gives_way = |tag| {
        ![ENGLISH, "es"].contains(&tag) && configured(config).any(|own| same_writing(own, tag))
    };
    let built_in = BUILT_IN.iter().map(|(tag, _)| *tag).filter(|tag| !gives_way(*tag));
    let all = configured(config).take(1).chain(built_in).chain(configured(config));
    all.filter(|tag| seen.insert((widening(tag).last(), script(tag)))).collect()
}

/// A language's name for itself. Its tag stands in, since another language's name would mislead.
#[doc(hidden)]
pub fn own_name<'a>(config: &'a Config, locale: &'a str) -> &'a str {
    widening(locale).find_map(|tag| lookup(config, tag, "language.name")).unwrap_or(locale)
}

/// The available locale nearest to a tag (`es-CL`, `es_cl`) or an `Accept-Language` header.
pub fn negotiate(config: &Config, wanted: Option<&str>) -> String {
    let nearest = |wanted: &String| {
        let first_offered = |is_near: fn(&str, &str) -> bool| {
            offered(config).into_iter().find(|known| is_near(known, wanted))
        };
        widening(wanted)
            .filter(|tag| same_writing(tag, wanted))
            .find_map(|tag| configured(config).find(|known| known.eq_ignore_ascii_case(tag)))
            .or_else(|| first_offered(same_writing))
            .or_else(|| first_offered(same_language))
    };
    let tags = by_preference(wanted.unwrap_or_default());
    tags.iter().find_map(nearest).unwrap_or(&config.company.locale).to_owned()
}

/// The tags of an `Accept-Language` header, most preferred first (RFC 9110 §12.5.4).
fn by_preference(header: &str) -> Vec<String> {
    let weigh = |item: &str| {
        let (tag, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        let weight: f32 = weight.split_once('=')?.1.trim().parse().ok()?;
        (weight > 0.0).then(|| (tag.trim().replace('_', "-"), weight))
    };
    let mut tags: Vec<_> = header.split(',').take(MAX_WANTED_TAGS).filter_map(weigh).collect();
    tags.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    tags.into_iter().map(|(tag, _)| tag).collect()
}

/// The error names the field at fault.
pub fn check(config: &Config) -> Result<(), String> {
    let locale = &config.company.locale;
    if !widening(locale).any(|tag| built_in(tag).is_some() || config.languages.contains_key(tag)) {
        return Err(format!("company.locale: {locale} is not built in; add it under languages"));
    }
    for (tag, catalog) in &config.languages {
        for (key, text) in catalog {
            check_text(key, text).map_err(|rule| format!("languages.{tag}.{key}: {rule}"))?;
        }
    }
    Ok(())
}

fn check_text(key: &str, text: &str) -> Result<(), String> {
    let plural = key.rsplit_once('.').filter(|(_, category)| PLURAL_CATEGORIES.contains(category));
    let model_key = plural.map_or_else(|| key.to_owned(), |(noun, _)| format!("{noun}.other"));
    let model = built_in(ENGLISH).and_then(|catalog| catalog.get(&model_key));
    let expected = placeholders(model.ok_or("is not a text key; see docs/front-end/languages.md")?);
    if text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS {
        return Err(format!("must be 1 to {MAX_TEXT_CHARS} characters"));
    }
    let used = placeholders(text);
    if let Some(unknown) = used.difference(&expected).next() {
        return Err(format!("{{{unknown}}} has no value here"));
    }
    // A form such as "a day" may spell its count out.
    match expected.difference(&used).next() {
        Some(missing) if key == model_key => Err(format!("must contain {{{missing}}}")),
        _ => Ok(()),
    }
}

/// The placeholders in a text, apart from `{company}`, which any text may use.
fn placeholders(text: &str) -> BTreeSet<&str> {
    let names = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut found = BTreeSet::new();
    found.extend(names.filter(|name| *name != "company"));
    found
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::config_json;

    fn with_languages(languages: Value) -> Result<Config, String> {
        let mut config = config_json();
        config["languages"] = languages;
        Config::parse(&config.to_string())
    }

    #[test]
    fn spanish_has_every_text() {
        let (english, spanish) = (built_in("en").unwrap(), built_in("es").unwrap());
        assert!(!english.is_empty() && english.keys().eq(spanish.keys()));
    }

    #[test]
    fn every_built_in_text_has_the_placeholders_of_the_english_one() {
        for (tag, catalog) in BUILT_IN.iter() {
            assert!(catalog.contains_key("language.name"), "{tag}");
            for (key, text) in catalog {
                assert_eq!(check_text(key, text), Ok(()), "{tag} {key}");
            }
        }
    }

    #[test]
    fn a_script_is_chosen_by_its_name_or_its_region() {
        for simplified in ["zh", "zh-Hans", "zh-CN"] {
            let config = with_languages(json!({simplified: {}, "zh-Hant": {}})).unwrap();
            assert!(offered(&config).ends_with(&[simplified, "zh-Hant"]));
            for wanted in ["zh-TW", "zh-hk", "zh-Hant-CN"] {
                assert_eq!(negotiate(&config, Some(wanted)), "zh-Hant", "{wanted}");
            }
            assert_eq!(negotiate(&config, Some("zh-SG")), simplified);
        }
    }

    #[test]
    fn the_nearest_available_locale_is_chosen_and_stays_chosen() {
        let config = with_languages(json!({"pt-BR": {}, "es-AR": {}})).unwrap();
        for (wanted, expected) in [
            ("es-CL", "es"),
            (" ES_cl ", "es"),
            ("es_ar", "es-AR"),
            ("pt", "pt-BR"),
            ("it, en;q=0.5, es-419;q=0.8", "es"),
            ("es;q=0, nl", "en"),
            ("*;q=NaN,;,-", "en"),
            ("", "en"),
        ] {
            assert_eq!(negotiate(&config, Some(wanted)), expected, "{wanted}");
            assert_eq!(negotiate(&config, Some(expected)), expected);
        }
    }

    #[test]
    fn a_mistaken_text_is_named() {
        for (key, text, rule) in [
            ("decision.aprove", "Yes", "is not a text key"),
            ("decision.approve", " ", "must be 1 to 300"),
            ("decision.approve", "Yes, {agent}", "{agent} has no value"),
            ("days.other", "days", "must contain {count}"),
        ] {
            let error = with_languages(json!({"en": {key: text}})).unwrap_err();
            assert!(error.starts_with(&format!("languages.en.{key}: {rule}")), "{error}");
        }
        assert!(
            with_languages(json!({"pl": {"days.one": "dzień", "days.few": "{count} dni"}})).is_ok()
        );
    }
}
