//! A phone, an email or a one-time code, as people type and paste them.

use serde::{Deserialize, Serialize};

use super::request::narrow;
use crate::text::is_hidden;
use crate::unicode::{ascii_digit, is_invisible};

pub const CODE_DIGITS: usize = 6;
/// RFC 5321 §4.5.3.1.3.
const MAX_EMAIL_BYTES: usize = 254;
/// A number has at most fifteen digits (E.164), after any prefix for calling abroad.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 5..=18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum ContactKind {
    Email,
    Phone,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Contact {
    pub kind: ContactKind,
    /// An email in lower case, or a phone's digits, after `+` if one was typed.
    pub value: String,
}

impl Contact {
    pub fn parse(typed: &str) -> Option<Self> {
        let text = plain(typed).to_lowercase();
        let text = text.trim();
        if text.contains('@') {
            Some(Self { kind: ContactKind::Email, value: email(text)? })
        } else {
            Some(Self { kind: ContactKind::Phone, value: phone(text)? })
        }
    }
}

/// Reads an email address, also in the form that mail programs copy: `Ana <ana@example.com>`.
fn email(text: &str) -> Option<String> {
    let bracketed = text.strip_suffix('>').and_then(|text| text.split_once('<'));
    let address = bracketed.map_or(text, |(_, address)| address).trim_start_matches("mailto:");
    let (name, domain) = address.split_once('@')?;
    let is_well_formed = address.len() <= MAX_EMAIL_BYTES
        && !address.contains(|c: char| c.is_whitespace() || "<>,;".contains(c))
        && !name.is_empty()
        && !domain.contains('@')
        && domain.contains('.')
        && !domain.split('.').any(str::is_empty);
    is_well_formed.then(|| address.to_owned())
}

fn phone(text: &str) -> Option<String> {
    let text = text.trim_start_matches("tel:");
    // In "+44 (0)7700 900123" the zero is dialled only within the country.
    let has_country = ["+", "00"].iter().any(|it| without_separators(text).starts_with(it));
    let number = without_separators(&text.replacen("(0)", if has_country { "" } else { "0" }, 1));
    let digits = number.strip_prefix('+').unwrap_or(&number);
    (PHONE_DIGITS.contains(&digits.len()) && all_digits(digits)).then_some(number)
}

pub fn parse_code(typed: &str) -> Option<String> {
    Some(without_separators(&plain(typed)))
        .filter(|code| code.len() == CODE_DIGITS && all_digits(code))
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|c| c.is_ascii_digit())
}

fn without_separators(text: &str) -> String {
    let is_separator = |c: char| {
        c.is_whitespace() || matches!(c, '-' | '.' | '/' | '(' | ')' | '\u{2010}'..='\u{2015}')
    };
    text.replace(is_separator, "")
}

/// Removes the invisible characters that address books add, and turns other scripts' digits into ASCII.
fn plain(typed: &str) -> String {
    let visible = typed.chars().filter(|c| !is_hidden(*c) && !is_invisible(*c));
    visible.map(|c| ascii_digit(c).unwrap_or(narrow(c))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contact_has_one_spelling() {
        for (typed, value) in [
            (" Ana@Example.COM\n", "ana@example.com"),
            ("Ana Díaz <ana@example.com>", "ana@example.com"),
            ("mailto:ana+shop@example.com", "ana+shop@example.com"),
            ("\u{202a}(+56) 9\u{a0}1234\u{2011}5678\u{202c}", "+56912345678"),
            ("９１２３４ ٥٦۷۸", "912345678"),
            ("+1 202\u{fe0e} 555\u{200d} 0142", "+12025550142"),
            ("+९१ ९८७६५ ৪৩২ ๑๐", "+919876543210"),
            ("+44 (0)7700 900123", "+447700900123"),
            ("(0)7700 900123", "07700900123"),
        ] {
            assert_eq!(Contact::parse(typed).unwrap().value, value);
        }
        for typed in ["", "ana", "ana@", "ana@example", "a@b.cl, c@d.cl", "12", "56+912345678"] {
            assert!(Contact::parse(typed).is_none(), "{typed}");
        }
    }

    #[test]
    fn a_code_is_six_digits_however_they_are_grouped() {
        for typed in ["012345", " 012 345 ", "012-345", "０１２３４５"] {
            assert_eq!(parse_code(typed).as_deref(), Some("012345"));
        }
        for typed in ["", "12345", "1234567", "12345a"] {
            assert_eq!(parse_code(typed), None);
        }
    }
}
