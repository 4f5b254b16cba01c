//! A request that waits for the person, and the code that names it.

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::oauth::details::Details;

/// RFC 8628 §6.1: consonants spell no words, and none looks like a digit.
const ALPHABET: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";
const LENGTH: usize = 8;

/// A user code, displayed as `BCDF-GHJK`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserCode(String);

impl UserCode {
    pub fn from_random(mut random: u64) -> Self {
        let base = ALPHABET.len() as u64;
        let letters = std::iter::repeat_with(|| {
            let letter = ALPHABET.get((random % base) as usize);
            random /= base;
            letter
        });
        Self(letters.flatten().take(LENGTH).map(|&letter| char::from(letter)).collect())
    }

    /// Ignores case, spaces and punctuation (RFC 8628 §6.1).
    pub fn parse(typed: &str) -> Option<Self> {
        let code: String = typed
            .chars()
            .filter(|c| c.is_alphanumeric())
            .map(|c| narrow(c).to_ascii_uppercase())
            .collect();
        (code.len() == LENGTH && code.bytes().all(|letter| ALPHABET.contains(&letter)))
            .then_some(Self(code))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// East Asian keyboards type full-width letters and digits.
pub(crate) fn narrow(typed: char) -> char {
    match typed {
        '！'..='～' => char::from_u32(u32::from(typed) - 0xfee0).unwrap_or(typed),
        _ => typed,
    }
}

impl std::fmt::Display for UserCode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (first, second) = self.0.split_at_checked(LENGTH / 2).unwrap_or((&self.0, ""));
        write!(formatter, "{first}-{second}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsentRequest {
    /// `None` for an offer made in a conversation.
    pub user_code: Option<UserCode>,
    pub client_id: String,
    /// The agent's own claim, as it sent it: show it as text, beside the host of `client_id`.
    pub client_name: Option<String>,
    pub details: Details,
    pub created_at: Instant,
    pub expires_at: Instant,
}
