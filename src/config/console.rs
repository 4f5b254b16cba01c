//! The staff's console. The edge only checks these settings; `withConsole` acts on them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Config;
use super::check::{Checked, require};
use crate::url_guard::GuardedUrl;

/// Switches the staff's console on, at `{issuer}/console/`, behind OpenID Connect.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Console {
    /// Your identity provider's issuer.
    pub oidc_issuer: String,
    /// The client's secret is `VXP_CONSOLE_CLIENT_SECRET`.
    pub client_id: String,
    /// Roles by verified email address.
    #[serde(default)]
    pub staff: BTreeMap<String, StaffRole>,
    /// The claim that holds a role or a group, or a list of them.
    pub role_claim: Option<String>,
    /// Roles by value of that claim. By default, a value must itself be a role.
    pub roles: Option<BTreeMap<String, StaffRole>>,
    /// By default `openid profile email`.
    pub scope: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum StaffRole {
    Viewer,
    Support,
    Reviewer,
    Admin,
}

pub(super) fn check(config: &Config) -> Checked {
    let Some(console) = &config.console else { return Ok(()) };
    GuardedUrl::check(&console.oidc_issuer, config.development.allow_loopback)
        .map_err(|cause| format!("console.oidc_issuer: {cause}"))?;
    let names_anyone = !console.staff.is_empty() || console.role_claim.is_some();
    require(names_anyone, "console", "needs staff or role_claim, or nobody could sign in")
}
