//! An agent's Client ID Metadata Document. Only what we use is required; the rest is ignored.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::jose::{JwsError, KeySet, from_base64url};
use crate::unicode::Url;
use crate::url_guard::GuardedUrl;

pub const FETCH_TIMEOUT_SECONDS: u64 = 5;
#[doc(hidden)]
pub const RETRY_PAUSE_MILLIS: u32 = 500;
pub const MAX_DOCUMENT_BYTES: usize = 64 * 1024;
/// The number of keys is capped, because an assertion without a `kid` is tried against each.
const MAX_KEYS: usize = 20;
const MAX_NAME_CHARS: usize = 200;

/// Why an agent's documents could not be used. `reason` is stable, for the operator's log.
#[derive(Debug)]
pub struct DocumentError {
    pub reason: &'static str,
    pub detail: String,
}

impl DocumentError {
    pub fn new(reason: &'static str, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }
}

impl From<DocumentError> for Error {
    fn from(DocumentError { reason, detail }: DocumentError) -> Self {
        Code::InvalidClient
            .because(format!("the agent's metadata or keys are unusable ({reason}): {detail}"))
    }
}

/// A fetch that gave no usable documents.
#[doc(hidden)]
pub struct FetchFailure {
    pub error: DocumentError,
    /// The HTTP status that explains the failure, if one does.
    pub status: Option<u16>,
}

impl From<DocumentError> for FetchFailure {
    fn from(error: DocumentError) -> Self {
        Self { error, status: None }
    }
}

impl FetchFailure {
    /// A timeout is not retried: the caller has waited long enough.
    pub fn is_worth_retrying(&self) -> bool {
        self.error.reason == "unreachable" || matches!(self.status, Some(429 | 500..600))
    }

    /// Uses the stored copy if the agent's server is down, but not if it refuses us or serves a bad
    /// document.
    pub fn fall_back_on(self, copy: Option<Client>) -> Result<Client> {
        let is_outage = self.is_worth_retrying() || self.error.reason == "timeout";
        copy.filter(|_| is_outage).ok_or_else(|| self.error.into())
    }
}

pub fn guard(config: &Config, member: &str, url: &str) -> Result<GuardedUrl, DocumentError> {
    guard_url(config.development.allow_loopback, member, url)
}

pub fn guard_url(
    allow_loopback: bool,
    member: &str,
    url: &str,
) -> Result<GuardedUrl, DocumentError> {
    GuardedUrl::check(url, allow_loopback)
        .map_err(|cause| DocumentError::new("url_refused", format!("{member} {cause}")))
}

/// An error page is reported by its status or its media type, even if its body could not be read.
pub fn read_document(
    status: u16,
    media_type: &str,
    body: Result<Vec<u8>, DocumentError>,
) -> Result<Value, DocumentError> {
    if status != 200 {
        return Err(DocumentError::new("status", format!("the server answered {status}, not 200")));
    }
    if media_type != "application/json" && !media_type.ends_with("+json") {
        return Err(DocumentError::new(
            "media_type",
            format!("it is {media_type:?}, not application/json"),
        ));
    }
    crate::json::parse_naming_fields(&body?).map_err(|cause| DocumentError::new("malformed", cause))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    pub name: Option<String>,
    inbox_uri: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status_uri: Option<String>,
    pub keys: KeySet,
    #[serde(default)]
    has_foreign_keys: bool,
    /// Why a published key was skipped, if its maker is likely to want to know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skipped_key: Option<String>,
}

/// A document that is in order, and may still lack its keys.
pub struct Metadata<'a> {
    client_id: &'a str,
    document: Value,
}

impl<'a> Metadata<'a> {
    pub fn read(client_id: &'a str, document: Value) -> Result<Self, DocumentError> {
        let text = |name| document.get(name).and_then(Value::as_str);
        if text("client_id") != Some(client_id) {
            return Err(DocumentError::new(
                "client_id_mismatch",
                "its client_id is not the URL it is served at",
            ));
        }
        let methods =
            document.get("token_endpoint_auth_methods_supported").and_then(Value::as_array);
        let methods = methods.into_iter().flatten().filter_map(Value::as_str);
        if !methods
            .chain(text("token_endpoint_auth_method"))
            .any(|method| method == "private_key_jwt")
        {
            return Err(DocumentError::new(
                "malformed",
                "token_endpoint_auth_method must be private_key_jwt",
            ));
        }
        Ok(Self { client_id, document })
    }

    pub fn jwks_uri(&self) -> Option<&str> {
        self.document.get("jwks_uri")?.as_str()
    }

    /// `fetched_keys` is the document at [`Self::jwks_uri`], if there is one.
    pub fn into_client(self, fetched_keys: Option<&Value>) -> Result<Client, DocumentError> {
        let jwks = fetched_keys.or(self.document.get("jwks"));
        let mut keys = jwks.and_then(KeySet::read).ok_or_else(|| {
            DocumentError::new("malformed", "neither jwks_uri nor jwks gives a JWK Set")
        })?;
        keys.0.truncate(MAX_KEYS);
        let text = |pointer, max| {
            Some(self.document.pointer(pointer)?.as_str()?.chars().take(max).collect())
        };
        Ok(Client {
            id: self.client_id.into(),
            name: text("/client_name", MAX_NAME_CHARS),
            // Cut the URL at a length that the URL guard refuses, so that a truncated one is never
            // used.
            inbox_uri: text("/extensions/vxpprotocol.org~1relationship/inbox_uri", 1024),
            status_uri: text("/extensions/vxpprotocol.org~1relationship/status_uri", 1024),
            keys,
            skipped_key: jwks.and_then(coordinate_fault),
            has_foreign_keys: self.jwks_uri().is_some_and(|url| !same_domain(url, self.client_id)),
        })
    }
}

/// Some libraries drop a coordinate's leading zero, which RFC 7518 §6.2.1.2 forbids.
fn coordinate_fault(jwks: &Value) -> Option<String> {
    let keys = jwks.get("keys")?.as_array()?.iter();
    keys.filter(|key| key.get("crv").is_some_and(|curve| curve == "P-256")).find_map(|key| {
        ["x", "y"].into_iter().find_map(|name| {
            let length = from_base64url(key.get(name)?.as_str()?)?.len();
            (length != 32).then(|| {
                format!("a P-256 key's {name} has a length of {length} bytes, and must have 32, with any leading zeros")
            })
        })
    })
}

/// Whether the two are the same host, or a host and its subdomain.
fn same_domain(one: &str, other: &str) -> bool {
    let host = |url| Some(format!(".{}", Url::parse(url).ok()?.host_str()?));
    let hosts = host(one).zip(host(other));
    hosts.is_some_and(|(one, other)| one.ends_with(&other) || other.ends_with(&one))
}

impl Client {
    /// Why a signature of this agent's was refused.
    #[doc(hidden)]
    pub fn explain(&self, error: &JwsError) -> String {
        match (error, &self.skipped_key) {
            (JwsError::UnknownKey, Some(fault)) => format!("{}: {fault}", error.cause()),
            _ => error.cause().to_owned(),
        }
    }

    /// Requires the agent's keys to be on its own domain (Poppy §3.4).
    pub fn require_own_keys(&self) -> Result<()> {
        if self.has_foreign_keys {
            let detail = "Poppy needs jwks_uri on the domain of the client_id";
            return Err(DocumentError::new("malformed", detail).into());
        }
        Ok(())
    }

    /// R2: a relationship needs an inbox, on the origin of the `client_id`.
    pub fn inbox(&self, config: &Config) -> Result<&str> {
        self.inbox_within(config.development.allow_loopback)
    }

    /// Where status hints go. A URL that would not do as an inbox is ignored, since hints are optional.
    #[doc(hidden)]
    pub fn status_uri(&self, config: &Config) -> Option<&str> {
        let origin = |url| {
            GuardedUrl::check(url, config.development.allow_loopback).ok().map(|it| it.origin())
        };
        let own = origin(&self.id)?;
        self.status_uri.as_deref().filter(|url| origin(url).is_some_and(|it| it == own))
    }

    pub fn inbox_within(&self, allow_loopback: bool) -> Result<&str> {
        let refusal =
            |cause: &str| Code::InvalidAuthorizationDetails.because(format!("R2: {cause}"));
        let inbox_uri = self.inbox_uri.as_deref().ok_or_else(|| {
            refusal(r#"the agent's metadata has no extensions["vxpprotocol.org/relationship"].inbox_uri"#)
        })?;
        let origin = |member, url| {
            guard_url(allow_loopback, member, url)
                .map(|url| url.origin())
                .map_err(|error| refusal(&error.detail))
        };
        if origin("inbox_uri", inbox_uri)? != origin("client_id", &self.id)? {
            return Err(refusal("inbox_uri is not on the origin of the client_id"));
        }
        Ok(inbox_uri)
    }
}
