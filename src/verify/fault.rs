//! Why a message is invalid.

use crate::jose::JwsError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    // The JWS
    MalformedMessage,
    UnsupportedAlgorithm,
    WrongType,
    UnknownKey,
    InvalidSignature,
    // Its claims
    WrongIssuer,
    WrongAudience,
    WrongSubject,
    MessageExpired,
    NotYetValid,
    MissingJti,
    // What it is compared with
    UnsignedMismatch,
    InvalidAgreement,
    RelationshipMismatch,
    RelationshipRevoked,
    RelationshipExpired,
    ActionNotAuthorized,
    ReceiptMismatch,
}

impl Reason {
    /// Callers branch on these, so they never change.
    pub fn code(self) -> &'static str {
        match self {
            Self::MalformedMessage => "malformed_message",
            Self::UnsupportedAlgorithm => "unsupported_algorithm",
            Self::WrongType => "wrong_type",
            Self::UnknownKey => "unknown_key",
            Self::InvalidSignature => "invalid_signature",
            Self::WrongIssuer => "wrong_issuer",
            Self::WrongAudience => "wrong_audience",
            Self::WrongSubject => "wrong_subject",
            Self::MessageExpired => "message_expired",
            Self::NotYetValid => "not_yet_valid",
            Self::MissingJti => "missing_jti",
            Self::UnsignedMismatch => "unsigned_mismatch",
            Self::InvalidAgreement => "invalid_agreement",
            Self::RelationshipMismatch => "relationship_mismatch",
            Self::RelationshipRevoked => "relationship_revoked",
            Self::RelationshipExpired => "relationship_expired",
            Self::ActionNotAuthorized => "action_not_authorized",
            Self::ReceiptMismatch => "receipt_mismatch",
        }
    }

    pub fn because(self, description: impl Into<String>) -> Fault {
        Fault { reason: self, description: description.into() }
    }

    pub(super) fn unless(self, holds: bool, description: &str) -> Result<(), Fault> {
        if holds { Ok(()) } else { Err(self.because(description)) }
    }
}

/// The description never quotes a message whose signature did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub reason: Reason,
    pub description: String,
}

impl From<JwsError> for Fault {
    fn from(error: JwsError) -> Self {
        let reason = match error {
            JwsError::Malformed(_) => Reason::MalformedMessage,
            JwsError::UnsupportedAlgorithm => Reason::UnsupportedAlgorithm,
            JwsError::UnknownKey => Reason::UnknownKey,
            JwsError::BadSignature => Reason::InvalidSignature,
        };
        reason.because(error.cause())
    }
}
