//! The company's configuration file. The comments on its fields become the JSON Schema's descriptions.

mod check;
mod console;
pub(crate) mod folding;
pub mod language;
pub mod path;
mod poppy;
mod scale;
mod secrets;
mod theme;
#[doc(hidden)]
pub mod translation;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock::DAY;
pub use console::{Console, StaffRole};
pub use poppy::{Phrases, Poppy};
pub use scale::{Admission, Agents, Batches, Index};
pub use secrets::{Secrets, SigningKeys};
pub use theme::{Colors, Theme};

/// Text by language tag. It must have the company's locale.
pub type Wording = BTreeMap<String, String>;

/// The configuration of a vxp-relationship edge handler.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    pub company: Identity,
    /// The public URL of this Worker. It may have a path, and has no final slash.
    pub issuer: String,
    pub backend: Backend,
    /// The company's own consent page. The hosted link redirects there with `?user_code=`.
    pub consent_url: Option<String>,
    /// The company's own page for reviewing and revoking. The consent screen and the hosted page lead there.
    pub relationships_url: Option<String>,
    #[serde(default)]
    pub ceilings: Ceilings,
    #[serde(default)]
    pub defaults: Defaults,
    /// What the company may start toward an agent.
    pub actions: Vec<Action>,
    /// What an agent may do on the person's behalf.
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    /// How long an approved capability lasts.
    #[serde(default = "thirty_days")]
    pub capability_seconds: u64,
    /// How long a customer's records are kept after they end. Seven days at least.
    #[serde(default = "one_year")]
    pub retention_seconds: u64,
    #[serde(default)]
    pub negotiation: Negotiation,
    #[serde(default)]
    pub poppy: Poppy,
    /// Text by language tag and text key. It adds a language or rewords one.
    #[serde(default)]
    pub languages: BTreeMap<String, BTreeMap<String, String>>,
    #[serde(default)]
    pub theme: Theme,
    #[serde(default)]
    pub rate_limits: RateLimits,
    #[serde(default)]
    pub agents: Agents,
    #[serde(default)]
    pub batches: Batches,
    #[serde(default)]
    pub index: Index,
    pub console: Option<Console>,
    /// Where Cloudflare keeps the data. It cannot be changed once there is any.
    pub jurisdiction: Option<Jurisdiction>,
    #[serde(default)]
    pub development: Development,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Jurisdiction {
    Eu,
}

impl Jurisdiction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Eu => "eu",
        }
    }
}

/// Retention cannot be shorter, because an idempotency key is promised for this long.
pub const MIN_RETENTION_SECONDS: u64 = 7 * DAY;

fn one_year() -> u64 {
    365 * DAY
}

fn thirty_days() -> u64 {
    30 * DAY
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub name: String,
    /// The host, with any port, that serves `/.well-known/vxp.json`. By default the issuer's.
    pub domain: Option<String>,
    /// The language used when the person's is not available.
    #[serde(default = "english")]
    pub locale: String,
    /// An IANA name, for dates shown to the person.
    #[serde(default = "utc")]
    pub time_zone: String,
}

fn english() -> String {
    "en".into()
}

fn utc() -> String {
    "UTC".into()
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Backend {
    /// Where the edge posts its calls and events.
    pub url: String,
    /// A service binding that carries those posts in place of the network.
    pub binding: Option<String>,
}

/// The most that a relationship may allow. An agent that asks for more is given these.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Ceilings {
    pub max_per_day: u32,
    pub duration_seconds: u64,
}

impl Default for Ceilings {
    fn default() -> Self {
        Self { max_per_day: 10, duration_seconds: 90 * DAY }
    }
}

/// Used where the agent names no limit, and capped by the ceilings.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Defaults {
    pub max_per_day: u32,
    pub duration_seconds: u64,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { max_per_day: 3, duration_seconds: thirty_days() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    Question,
    Notice,
    Proposal,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Lower case, with at least one dot.
    pub id: String,
    pub kind: ActionKind,
    /// Completes "The company may…", by language tag.
    pub wording: Wording,
    /// A question's answers.
    #[serde(default)]
    pub options: Vec<AnswerOption>,
    /// Lets each send of a question give its own options. The consent screen then says that they vary.
    #[serde(default)]
    pub open_options: bool,
    /// How much of each relationship's daily limit the other actions must leave for this one.
    #[serde(default)]
    pub reserved_per_day: u32,
    /// The write capability that a proposal changes something through.
    pub capability: Option<String>,
    /// Words that ask for this action in a Poppy conversation.
    #[serde(default)]
    pub phrases: Phrases,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AnswerOption {
    pub id: String,
    pub wording: Wording,
    /// Words that choose this option in a Poppy conversation, besides its id and wording.
    #[serde(default)]
    pub phrases: Phrases,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    #[default]
    Write,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Capability {
    /// Lower case, with at least one dot.
    pub id: String,
    #[serde(default)]
    pub effect: Effect,
    /// The member of a request's `target` that names the resource.
    #[serde(default = "order_ref")]
    pub target_member: String,
    /// Completes "The agent may…", by language tag.
    pub wording: Wording,
    /// Terms that are not personal, which a proof carries in its signed payload. All others are disclosures.
    #[serde(default)]
    pub public_terms: Vec<String>,
    /// Terms that are disclosures even if `public_terms` names them.
    #[serde(default)]
    pub personal_terms: Vec<String>,
    /// The term that an agent's `max_total_clp` caps.
    #[serde(default = "total")]
    pub total_term: String,
}

fn total() -> String {
    "total".into()
}

fn order_ref() -> String {
    "order_ref".into()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Negotiation {
    /// A counter past this many revisions fails the request.
    pub max_revisions: u32,
    /// How long a revision can be accepted.
    pub proposal_ttl_seconds: u64,
    /// More accepts of replaced revisions than this fail the request.
    pub max_accept_attempts: u32,
}

impl Default for Negotiation {
    fn default() -> Self {
        Self { max_revisions: 3, proposal_ttl_seconds: 900, max_accept_attempts: 3 }
    }
}

/// Counts in ten minutes. A visitor is an IPv4 address or an IPv6 /64.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RateLimits {
    pub oauth_calls_per_visitor: u32,
    pub document_fetches_per_visitor: u32,
    pub device_requests_per_client: u32,
    pub requests_per_client: u32,
    pub poppy_calls_per_visitor: u32,
    pub signed_out_posts_per_visitor: u32,
    pub new_agent_requests_per_visitor: u32,
    pub new_agent_requests: u32,
    pub code_misses_per_visitor: u32,
    pub code_misses_per_customer: u32,
    pub sends_per_contact: u32,
    pub sends_per_consent: u32,
    pub sends_per_visitor: u32,
    pub guesses_per_visitor: u32,
}

impl Default for RateLimits {
    fn default() -> Self {
        Self {
            oauth_calls_per_visitor: 60_000,
            document_fetches_per_visitor: 100,
            device_requests_per_client: 120_000,
            requests_per_client: 120_000,
            poppy_calls_per_visitor: 60_000,
            signed_out_posts_per_visitor: 120_000,
            new_agent_requests_per_visitor: 600,
            new_agent_requests: 6000,
            code_misses_per_visitor: 20,
            code_misses_per_customer: 20,
            sends_per_contact: 3,
            sends_per_consent: 5,
            sends_per_visitor: 10,
            guesses_per_visitor: 50,
        }
    }
}

/// Never for production.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Development {
    /// Allows http and loopback hosts for the issuer, the backend and agents.
    pub allow_loopback: bool,
}

impl Config {
    /// The error names the field at fault.
    pub fn parse(text: &str) -> Result<Self, String> {
        if let Some(index) = text.lines().position(|line| line.trim().starts_with(['/', '#'])) {
            return Err(format!("line {} is a comment, which JSON does not allow", index + 1));
        }
        let config: Self = crate::json::parse_naming_fields(text.as_bytes())?;
        check::check(&config)?;
        Ok(config)
    }

    /// Refuses development settings in a configuration that is about to be deployed.
    pub fn require_production(&self) -> Result<(), String> {
        if self.development.allow_loopback {
            return Err(
                "development.allow_loopback: remove it, and give a public issuer, to deploy".into(),
            );
        }
        Ok(())
    }

    pub fn action(&self, id: &str) -> Option<&Action> {
        self.actions.iter().find(|action| action.id == id)
    }

    pub fn capability(&self, id: &str) -> Option<&Capability> {
        self.capabilities.iter().find(|capability| capability.id == id)
    }

    /// A public URL under the issuer.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.issuer)
    }

    /// The issuer's scheme and authority, and its path, which may be empty.
    pub fn issuer_parts(&self) -> (&str, &str) {
        let path_start = self.issuer.match_indices('/').nth(2).map(|(index, _)| index);
        path_start
            .and_then(|index| self.issuer.split_at_checked(index))
            .unwrap_or((&self.issuer, ""))
    }

    pub fn domain(&self) -> &str {
        let issuer_host = self.issuer_parts().0.rsplit('/').next().unwrap_or_default();
        self.company.domain.as_deref().unwrap_or(issuer_host)
    }
}
