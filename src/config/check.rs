//! What the configuration's types cannot say: mistakes, and settings that deserve a warning.

use std::collections::BTreeSet;

use super::{
    Action, ActionKind, Batches, Ceilings, Config, Effect, MIN_RETENTION_SECONDS, Wording,
};
use crate::clock::DAY;
use crate::unicode::Url;
use crate::url_guard::GuardedUrl;

pub(super) type Checked = Result<(), String>;

/// The daily limit is capped because one record keeps the time of each request of the last day.
const MAX_PER_DAY: u64 = 1000;
const MAX_DURATION_SECONDS: u64 = 3650 * DAY;
/// A list calls every shard, and the platform limits the calls of one request.
const MAX_SHARDS: u64 = 256;
const MAX_ROUNDS: u64 = 20;
const MAX_WORDING_CHARS: usize = 300;

pub(super) fn require(holds: bool, field: &str, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("{field}: {rule}")) }
}

pub(super) fn check(config: &Config) -> Checked {
    require(!config.company.name.trim().is_empty(), "company.name", "must not be empty")?;
    check_urls(config)?;
    check_numbers(config)?;
    require(!config.actions.is_empty(), "actions", "needs at least one action")?;
    check_ids(
        "actions",
        config.actions.iter().map(|action| &action.id),
        is_dotted_name,
        DOTTED_NAME,
    )?;
    check_ids(
        "capabilities",
        config.capabilities.iter().map(|it| &it.id),
        is_dotted_name,
        DOTTED_NAME,
    )?;
    for (index, action) in config.actions.iter().enumerate() {
        check_action(config, &format!("actions[{index}]"), action)?;
    }
    for (index, capability) in config.capabilities.iter().enumerate() {
        check_wording(config, &format!("capabilities[{index}].wording"), &capability.wording)?;
    }
    super::console::check(config)?;
    super::poppy::check(config)?;
    config.theme.check_colors()?;
    crate::config::language::check(config)
}

fn check_urls(config: &Config) -> Checked {
    let guarded = |field: &str, text: &str| {
        GuardedUrl::check(text, config.development.allow_loopback).map_err(|cause| {
            let hint = GuardedUrl::check(text, true)
                .map(|_| "; on a laptop, set development.allow_loopback");
            format!("{field}: {cause}{}", hint.unwrap_or_default())
        })
    };
    // Agents compare the issuer as a string, so it has one spelling.
    let issuer = guarded("issuer", &config.issuer)?;
    let spelling = &[&issuer.origin(), issuer.url().path().trim_end_matches('/')].concat();
    require(config.issuer == *spelling, "issuer", &format!("write it as {spelling}"))?;
    require(
        !config.development.allow_loopback || GuardedUrl::check(spelling, false).is_err(),
        "development.allow_loopback",
        "is only for an issuer on loopback; remove it from a production configuration",
    )?;

    if config.backend.binding.is_none() {
        guarded("backend.url", &config.backend.url)?;
    }
    require(Url::parse(&config.backend.url).is_ok(), "backend.url", "is not an absolute URL")?;
    if let Some(consent_url) = &config.consent_url {
        guarded("consent_url", consent_url)?;
    }
    if let Some(url) = &config.theme.logo_url {
        guarded("theme.logo_url", url)?;
    }
    if let Some(url) = &config.relationships_url {
        guarded("relationships_url", url)?;
        let is_hosted = *url == config.url(crate::config::path::RELATIONSHIPS);
        require(!is_hosted, "relationships_url", "is the hosted page; leave it out to use that")?;
    }
    let domain = config.domain();
    let is_host =
        !domain.contains(['/', '@', '?', '#']) && Url::parse(&format!("https://{domain}")).is_ok();
    require(is_host, "company.domain", "must be a host name, without a scheme or a path")
}

fn check_numbers(config: &Config) -> Checked {
    require(
        (MIN_RETENTION_SECONDS..=MAX_DURATION_SECONDS).contains(&config.retention_seconds),
        "retention_seconds",
        &format!("must be from {MIN_RETENTION_SECONDS} (7 days) to {MAX_DURATION_SECONDS}"),
    )?;
    [
        ("ceilings.max_per_day", config.ceilings.max_per_day.into(), MAX_PER_DAY),
        ("defaults.max_per_day", config.defaults.max_per_day.into(), MAX_PER_DAY),
        ("ceilings.duration_seconds", config.ceilings.duration_seconds, MAX_DURATION_SECONDS),
        ("defaults.duration_seconds", config.defaults.duration_seconds, MAX_DURATION_SECONDS),
        ("capability_seconds", config.capability_seconds, MAX_DURATION_SECONDS),
        ("negotiation.max_revisions", config.negotiation.max_revisions.into(), MAX_ROUNDS),
        (
            "negotiation.max_accept_attempts",
            config.negotiation.max_accept_attempts.into(),
            MAX_ROUNDS,
        ),
        (
            "batches.max_open_per_host",
            config.batches.max_open_per_host.into(),
            Batches::MAX_OPEN.into(),
        ),
        ("index.shards", config.index.shards.into(), MAX_SHARDS),
        ("negotiation.proposal_ttl_seconds", config.negotiation.proposal_ttl_seconds, 7 * DAY),
    ]
    .into_iter()
    .try_for_each(|(field, value, max)| {
        require((1..=max).contains(&value), field, &format!("must be from 1 to {max}"))
    })
}

const DOTTED_NAME: &str = "must be lower-case words joined by dots, such as order.confirm";

fn is_word(word: &str) -> bool {
    (1..=64).contains(&word.len())
        && word.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

fn is_dotted_name(name: &str) -> bool {
    name.contains('.') && name.split('.').all(is_word)
}

fn check_ids<'a>(
    list: &str,
    ids: impl Iterator<Item = &'a String>,
    is_well_formed: fn(&str) -> bool,
    rule: &str,
) -> Checked {
    let mut seen = BTreeSet::new();
    ids.enumerate().try_for_each(|(index, id)| {
        let field = format!("{list}[{index}].id");
        require(is_well_formed(id), &field, rule)?;
        require(seen.insert(id), &field, &format!("{id} appears twice"))
    })
}

fn check_action(config: &Config, field: &str, action: &Action) -> Checked {
    check_wording(config, &format!("{field}.wording"), &action.wording)?;

    require(
        action.reserved_per_day < config.ceilings.max_per_day,
        &format!("{field}.reserved_per_day"),
        "must be less than ceilings.max_per_day",
    )?;
    let options = format!("{field}.options");
    match action.kind {
        ActionKind::Question => {
            let are_left_to_sends = action.open_options && action.options.is_empty();
            require(
                are_left_to_sends || action.options.len() >= 2,
                &options,
                "a question needs two or more",
            )?
        }
        ActionKind::Notice | ActionKind::Proposal => {
            require(
                !action.open_options,
                &format!("{field}.open_options"),
                "only a question has options",
            )?;
            require(action.options.is_empty(), &options, "only a question has options")?
        }
    }
    check_ids(
        &options,
        action.options.iter().map(|option| &option.id),
        is_word,
        "must be one lower-case word",
    )?;
    for (index, option) in action.options.iter().enumerate() {
        check_wording(config, &format!("{options}[{index}].wording"), &option.wording)?;
    }

    let field = format!("{field}.capability");
    match action.kind {
        ActionKind::Notice | ActionKind::Question => {
            require(action.capability.is_none(), &field, "only a proposal has a capability")
        }
        ActionKind::Proposal => {
            let capability = action.capability.as_deref().and_then(|id| config.capability(id));
            let writes = capability.is_some_and(|capability| capability.effect == Effect::Write);
            require(writes, &field, "a proposal needs the id of a write capability in capabilities")
        }
    }
}

fn check_wording(config: &Config, field: &str, wording: &Wording) -> Checked {
    let locale = &config.company.locale;
    let given: Vec<_> = wording.keys().collect();
    require(
        wording.contains_key(locale),
        field,
        &format!("needs text for company.locale, {locale:?}, and has only {given:?}"),
    )?;
    wording.iter().try_for_each(|(language, text)| {
        let fits = !text.trim().is_empty() && text.chars().count() <= MAX_WORDING_CHARS;
        require(
            fits,
            &format!("{field}.{language}"),
            &format!("must be 1 to {MAX_WORDING_CHARS} characters"),
        )
    })
}

impl Config {
    /// Settings that work but depart from the draft, or leave texts untranslated. Each line starts with its field.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<String> {
        // R1: the default ceilings are the draft's.
        let (ours, draft) = (&self.ceilings, Ceilings::default());
        let checks = [
            advise_ceiling("max_per_day", ours.max_per_day.into(), draft.max_per_day.into()),
            advise_ceiling("duration_seconds", ours.duration_seconds, draft.duration_seconds),
            advise_approval_url(self),
        ];
        checks
            .into_iter()
            .filter_map(Result::err)
            .chain(super::translation::warnings(self))
            .collect()
    }
}

fn advise_ceiling(name: &str, ours: u64, draft: u64) -> Checked {
    let advice = format!("{ours} is above the draft's ceiling of {draft} (R1)");
    require(ours <= draft, &format!("ceilings.{name}"), &advice)
}

/// R13: Poppy's approval page is on the company's own domain. A subdomain and any port count.
fn advise_approval_url(config: &Config) -> Checked {
    let host_of = |url: &str| Some(Url::parse(url).ok()?.host_str()?.to_owned());
    let url = config.url(crate::config::path::APPROVAL);
    let host = host_of(&url).unwrap_or_default();
    let domain = host_of(&format!("https://{}", config.domain())).unwrap_or_default();
    let is_own = host == domain || host.ends_with(&format!(".{domain}"));
    let advice = format!(
        "Poppy's approval page, {url}, is not on company.domain (R13); \
         use an issuer on {domain} or a subdomain of it"
    );
    require(is_own || !config.poppy.enabled, "issuer", &advice)
}
