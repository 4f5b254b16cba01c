//! The start of the device flow (RFC 8628): what an agent asks for, and the codes that it gets.

use serde::Serialize;
use serde_json::{Value, json};

use super::pending::{Asked, OpenConsent, object_name};
use super::request::UserCode;
use crate::clock::Instant;
use crate::company::Company;
use crate::config::path;
use crate::error::Result;
use crate::oauth::client::Client;
use crate::oauth::details::Details;
use crate::oauth::device::{DeviceCode, INTERVAL_SECONDS, LIFETIME_SECONDS, PREFIX};
use crate::oauth::sign_in::require_scope;

/// RFC 8628 §3.2
#[derive(Serialize)]
struct DeviceAuthorization {
    device_code: String,
    user_code: String,
    verification_uri: String,
    verification_uri_complete: String,
    expires_in: u64,
    interval: u64,
}

/// Checks what an authenticated agent asks for (R1, R2).
pub fn ask(
    company: &Company,
    client: &Client,
    authorization_details: &str,
    now: Instant,
) -> Result<OpenConsent> {
    let details = Details::parse(&company.config, authorization_details)?;
    let inbox_uri =
        details.relationship.as_ref().map(|_| client.inbox(&company.config)).transpose()?;
    Ok(open(client, inbox_uri, details, now))
}

/// Checks a Poppy agent's request to sign in (Poppy §4).
pub fn ask_to_sign_in(
    company: &Company,
    client: &Client,
    scope: Option<&str>,
    now: Instant,
) -> Result<OpenConsent> {
    client.require_own_keys()?;
    let scope = Some(require_scope(&company.config, scope)?);
    Ok(open(client, None, Details { scope, ..Details::default() }, now))
}

fn open(client: &Client, inbox_uri: Option<&str>, details: Details, now: Instant) -> OpenConsent {
    OpenConsent(Asked {
        client_id: client.id.clone(),
        client_name: client.name.clone(),
        inbox_uri: inbox_uri.map(str::to_owned),
        details,
        created_at: now,
    })
}

/// The device authorization response (RFC 8628 §3.2).
pub fn response(company: &Company, asked: &Asked, user_code: &UserCode) -> Result<Value> {
    let code = DeviceCode {
        consent: object_name(company, user_code),
        client_id: asked.client_id.clone(),
        created_at: asked.created_at,
        profile: asked.details.profile(),
    };
    let page = company.config.url(path::CONSENT);
    Ok(json!(DeviceAuthorization {
        device_code: company.secrets.sealer.seal(PREFIX, &code)?,
        user_code: user_code.to_string(),
        verification_uri_complete: format!("{page}?user_code={user_code}"),
        verification_uri: page,
        expires_in: LIFETIME_SECONDS,
        interval: INTERVAL_SECONDS,
    }))
}
