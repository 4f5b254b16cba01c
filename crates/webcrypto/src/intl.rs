//! Plurals, numbers and dates from the runtime's `Intl`.

use serde_json::{Value, json};
use vxp_relationship::clock::Instant;
use vxp_relationship::config::Config;
use vxp_relationship::consent::words::Intl;
use vxp_relationship::json::merged;
use wasm_bindgen::prelude::*;

// The bindings in js-sys do not catch, and these throw on a bad language tag or time zone.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Intl)]
    type PluralRules;
    #[wasm_bindgen(constructor, catch, js_namespace = Intl)]
    fn new(locale: &str) -> Result<PluralRules, JsValue>;
    #[wasm_bindgen(method)]
    fn select(this: &PluralRules, count: f64) -> String;

    #[wasm_bindgen(js_namespace = Intl)]
    type NumberFormat;
    #[wasm_bindgen(constructor, catch, js_namespace = Intl)]
    fn new(locale: &str) -> Result<NumberFormat, JsValue>;
    #[wasm_bindgen(method)]
    fn format(this: &NumberFormat, number: u64) -> String;

    #[wasm_bindgen(js_namespace = Intl)]
    type DateTimeFormat;
    #[wasm_bindgen(constructor, catch, js_namespace = Intl)]
    fn new(locale: &str, options: &JsValue) -> Result<DateTimeFormat, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn format(this: &DateTimeFormat, millis: f64) -> Result<String, JsValue>;
}

pub struct JsIntl {
    pub time_zone: String,
}

impl JsIntl {
    fn dates(&self, locale: &str, style: Value) -> Result<DateTimeFormat, JsValue> {
        let options = merged(style, json!({"timeZone": self.time_zone}));
        DateTimeFormat::new(locale, &crate::to_js(&options)?)
    }

    fn format_date(&self, locale: &str, style: Value, at: Instant) -> String {
        let date = self.dates(locale, style).and_then(|dates| dates.format(at.0 as f64));
        date.unwrap_or_else(|_| at.rfc3339())
    }
}

impl Intl for JsIntl {
    fn plural(&self, locale: &str, count: u64) -> String {
        PluralRules::new(locale).map_or_else(|_| "other".into(), |rules| rules.select(count as f64))
    }

    fn number(&self, locale: &str, number: u64) -> String {
        NumberFormat::new(locale).map_or_else(|_| number.to_string(), |it| it.format(number))
    }

    fn date(&self, locale: &str, at: Instant) -> String {
        self.format_date(locale, json!({"dateStyle": "medium"}), at)
    }

    fn date_and_time(&self, locale: &str, at: Instant) -> String {
        let style = json!({
            "year": "numeric", "month": "short", "day": "numeric",
            "hour": "numeric", "minute": "2-digit", "timeZoneName": "short",
        });
        self.format_date(locale, style, at)
    }
}

/// Parses the configuration, and has the runtime judge the language tags and the time zone. The error
/// names the field at fault.
pub fn parse_config(text: &str) -> Result<Config, String> {
    let invalid = |cause| format!("Invalid vxp-relationship configuration: {cause}");
    let config = Config::parse(text).map_err(invalid)?;
    check(&config).map_err(invalid)?;
    Ok(config)
}

fn check(config: &Config) -> Result<(), String> {
    let check_tag = |field: &str, tag: &str| {
        PluralRules::new(tag)
            .map_err(|_| format!("{field}: {tag} is not a language tag such as es or pt-BR"))
    };
    check_tag("company.locale", &config.company.locale)?;
    for tag in config.languages.keys() {
        check_tag(&format!("languages.{tag}"), tag)?;
    }
    let intl = JsIntl { time_zone: config.company.time_zone.clone() };
    intl.dates(&config.company.locale, json!({})).map(drop).map_err(|_| {
        let zone = &config.company.time_zone;
        format!("company.time_zone: {zone} is not an IANA name such as America/Santiago")
    })
}
