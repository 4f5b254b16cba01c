//! The two codes of the device flow (RFC 8628).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Profile;
use super::client::Client;
use super::details::Details;
use crate::clock::{Instant, MINUTE};
use crate::company::{Company, path};
use crate::consent::pending::{Asked, OpenConsent, object_name};
use crate::consent::request::UserCode;
use crate::error::{Code, Result};
use crate::poppy::sign_in::require_scope;

pub const LIFETIME_SECONDS: u64 = 10 * MINUTE;
pub const INTERVAL_SECONDS: u64 = 5;
const PREFIX: &str = "vdc_";

#[derive(Serialize, Deserialize)]
pub struct DeviceCode {
    /// The name of the request's Consent object.
    pub consent: String,
    client_id: String,
    /// Also tells this request from a later one that draws the same user code.
    pub created_at: Instant,
    pub profile: Profile,
}

impl DeviceCode {
    pub fn open(company: &Company, text: &str, client_id: &str) -> Result<Self> {
        let code = company.secrets.sealer.open::<Self>(PREFIX, text);
        code.filter(|code| code.client_id == client_id).ok_or_else(|| {
            Code::InvalidGrant.because("the device code is not one of this client's")
        })
    }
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

/// Poppy §4.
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

/// RFC 8628 §3.2.
pub fn response(company: &Company, asked: &Asked, user_code: &UserCode) -> Result<Value> {
    let code = DeviceCode {
        consent: object_name(company, user_code),
        client_id: asked.client_id.clone(),
        created_at: asked.created_at,
        profile: asked.details.profile(),
    };
    let page = company.config.url(path::CONSENT);
    Ok(json!({
        "device_code": company.secrets.sealer.seal(PREFIX, &code)?,
        "user_code": user_code.to_string(),
        "verification_uri": page,
        "verification_uri_complete": format!("{page}?user_code={user_code}"),
        "expires_in": LIFETIME_SECONDS,
        "interval": INTERVAL_SECONDS,
    }))
}
