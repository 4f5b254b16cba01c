//! Refusals, as the protocols spell them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::shape::members_of;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Descriptions can quote their input, so they are bounded.
const MAX_DESCRIPTION_CHARS: usize = 400;
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    // OAuth
    AccessDenied,
    AuthorizationPending,
    ExpiredToken,
    InvalidAuthorizationDetails,
    InvalidClient,
    InvalidDpopProof,
    InvalidGrant,
    InvalidRequest,
    InvalidScope,
    InvalidTarget,
    InvalidToken,
    SlowDown,
    UnsupportedGrantType,
    // R6
    RelationshipNotFound,
    RelationshipRevoked,
    RelationshipExpired,
    ActionNotAuthorized,
    RelationshipLimitExceeded,
    TargetNotFound,
    // R17
    AlertNotFound,
    AlreadyAnswered,
    AlertExpired,
    OptionNotAllowed,
    // Operations
    AttemptLimitExceeded,
    AuthorizationRequired,
    CounterRejected,
    NegotiationLimitExceeded,
    NotWaiting,
    OperationNotFound,
    ProposalExpired,
    ProposalNotAcceptable,
    ProposalNotFound,
    QuoteUnavailable,
    ReadBackMismatch,
    RequestExists,
    RequestNotFound,
    ResourceBusy,
    SignInRequired,
    TermsChanged,
    UserApprovalRequired,
    // Poppy
    ConversationClosed,
    ConversationNotFound,
    CursorExpired,
    DirectConversationOpen,
    InvalidCursor,
    InvalidSession,
    RequestIdConflict,
    Unauthorized,
    VersionUnsupported,
    // Consent
    AlreadyDecided,
    ConsentExpired,
    ConsentNotFound,
    ViewChanged,
    // The company's API
    AgentBlocked,
    BatchNotFound,
    DelegationNotFound,
    EventNotFound,
    IdempotencyKeyRequired,
    IdempotencyKeyReused,
    InsufficientScope,
    InvalidApiKey,
    KeyNotFound,
    NotRetryable,
    OperationUnsettled,
    OutboxNotFound,
    // Any route
    BackendUnavailable,
    MethodNotAllowed,
    NotFound,
    PayloadTooLarge,
    RateLimited,
    ServerError,
    TemporarilyUnavailable,
}

impl Code {
    fn status(self) -> u16 {
        use Code::*;
        match self {
            AccessDenied
            | AuthorizationPending
            | ExpiredToken
            | InvalidAuthorizationDetails
            | InvalidDpopProof
            | InvalidGrant
            | InvalidRequest
            | InvalidTarget
            | SlowDown
            | UnsupportedGrantType
            | OptionNotAllowed
            | IdempotencyKeyRequired => 400,
            InvalidCursor | InvalidScope | InvalidSession | VersionUnsupported => 400,
            InvalidClient | InvalidToken | InvalidApiKey | Unauthorized => 401,
            RelationshipRevoked | RelationshipExpired | ActionNotAuthorized => 403,
            AuthorizationRequired | SignInRequired | UserApprovalRequired => 403,
            RelationshipNotFound | TargetNotFound | AlertNotFound | ConsentNotFound
            | DelegationNotFound | OutboxNotFound | NotFound => 404,
            ConversationNotFound | OperationNotFound | ProposalNotFound | RequestNotFound => 404,
            BatchNotFound | EventNotFound | KeyNotFound => 404,
            AgentBlocked | InsufficientScope => 403,
            MethodNotAllowed => 405,
            NotRetryable | OperationUnsettled => 409,
            AlreadyAnswered | AlreadyDecided | ViewChanged | IdempotencyKeyReused => 409,
            AttemptLimitExceeded
            | CounterRejected
            | NegotiationLimitExceeded
            | NotWaiting
            | ProposalExpired
            | ProposalNotAcceptable
            | ReadBackMismatch
            | RequestExists
            | ResourceBusy
            | TermsChanged => 409,
            ConversationClosed | DirectConversationOpen | RequestIdConflict => 409,
            AlertExpired | ConsentExpired | CursorExpired => 410,
            PayloadTooLarge => 413,
            QuoteUnavailable => 422,
            RelationshipLimitExceeded | RateLimited => 429,
            ServerError => 500,
            BackendUnavailable => 502,
            TemporarilyUnavailable => 503,
        }
    }

    pub fn because(self, description: impl AsRef<str>) -> Error {
        Error {
            code: self,
            status: self.status(),
            description: description.as_ref().chars().take(MAX_DESCRIPTION_CHARS).collect(),
            members: Map::new(),
            retry_after: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub status: u16,
    pub description: String,
    /// Further members of the error's body.
    pub members: Map<String, Value>,
    /// How many seconds the caller should wait before trying again.
    pub retry_after: Option<u64>,
}

impl Error {
    /// A fault of ours. Its description is for the log, never for the caller.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Code::ServerError.because(cause.to_string())
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.members.insert(name.into(), value.into());
        self
    }

    /// Adds each member of a struct to the body.
    #[doc(hidden)]
    #[must_use]
    pub fn with_members(mut self, shape: &impl Serialize) -> Self {
        self.members.extend(members_of(shape));
        self
    }

    #[must_use]
    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds.max(1)), ..self }
    }

    /// The `WWW-Authenticate` of a 401 (RFC 9449 §7.1, RFC 6750 §3).
    pub fn challenge(&self) -> Option<&'static str> {
        match (self.status, self.code) {
            (401, Code::InvalidToken) => Some(r#"DPoP error="invalid_token", algs="ES256""#),
            (401, Code::InvalidDpopProof) => {
                Some(r#"DPoP error="invalid_dpop_proof", algs="ES256""#)
            }
            (401, Code::InvalidApiKey) => Some("Bearer"),
            _ => None,
        }
    }

    pub fn body(&self) -> Value {
        let description = match self.code {
            Code::ServerError => "the server failed; its log has the cause",
            _ => &self.description,
        };
        let mut body = self.members.clone();
        body.extend(members_of(&ErrorBody { error: self.code, error_description: description }));
        Value::Object(body)
    }
}

/// The members that every refusal has.
#[doc(hidden)]
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ErrorBody<'a> {
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    error: Code,
    error_description: &'a str,
}

/// Reads a request's JSON body.
pub fn parse_body<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let refusal = |cause: String| Code::InvalidRequest.because(cause);
    crate::json::require_exact_numbers(bytes, |_| true).map_err(refusal)?;
    crate::json::parse_naming_fields(bytes).map_err(refusal)
}

/// Bounds an object that is the caller's to fill. It is stored and listed inside other objects, and
/// must stay readable there.
pub fn require_small(field: &str, object: &impl Serialize, max_kilobytes: usize) -> Result<()> {
    let object = serde_json::json!(object);
    if object.to_string().len() > max_kilobytes * 1024 || depth(&object) > MAX_DEPTH {
        return Err(Code::InvalidRequest.because(format!(
            "{field}: must be {max_kilobytes} KB and {MAX_DEPTH} levels deep at most"
        )));
    }
    Ok(())
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Requires 1 to `max` characters, not all of them blank.
pub fn require_text(field: &str, text: &str, max: usize) -> Result<()> {
    if text.trim().is_empty() || text.chars().count() > max {
        return Err(Code::InvalidRequest.because(format!("{field}: must be 1 to {max} characters")));
    }
    Ok(())
}
