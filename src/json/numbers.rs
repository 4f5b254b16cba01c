//! Finds a number that would not come back as it was written. A parser rounds such a number and
//! keeps no trace of it, so this reads the text.

use serde::de::IgnoredAny;
use serde_json::Number;

/// One step of the way from the top of a document to a value.
enum PathSegment<'a> {
    Member(&'a [u8]),
    Item(usize),
}

/// Requires each number to be a 64-bit integer, or a double in its fewest digits. Only the top-level
/// members that `is_kept` accepts are looked at. The error names the member and never quotes its
/// value. Faults of syntax are left to the parser.
pub fn require_exact_numbers(json: &[u8], is_kept: fn(&[u8]) -> bool) -> Result<(), String> {
    let (mut rest, mut previous, mut path) = (json, b"".as_slice(), Vec::new());
    while let Some((token, after)) = split_token(rest.trim_ascii_start()) {
        match (token, path.as_mut_slice()) {
            (b"{", _) => path.push(PathSegment::Member(b"")),
            (b"[", _) => path.push(PathSegment::Item(0)),
            (b"}" | b"]", _) => drop(path.pop()),
            (b",", [.., PathSegment::Item(index)]) => *index += 1,
            (b":", [.., PathSegment::Member(name)]) => *name = unquoted(previous),
            ([b'-' | b'0'..=b'9', ..], [PathSegment::Member(top), ..])
                if is_kept(top) && would_change(token) =>
            {
                return Err(format!(
                    "{}: neither a 64-bit integer nor a double holds this number exactly; write it as a string",
                    spelt(&path)
                ));
            }
            _ => {}
        }
        (previous, rest) = (token, after);
    }
    Ok(())
}

/// A string, a number, or any other single byte, and what follows it.
fn split_token(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = match text.first()? {
        b'"' => {
            let mut end = 1;
            while *text.get(end)? != b'"' {
                end += if text.get(end) == Some(&b'\\') { 2 } else { 1 };
            }
            end + 1
        }
        b'-' | b'0'..=b'9' => text.iter().take_while(|it| b"0123456789+-.eE".contains(it)).count(),
        _ => 1,
    };
    text.split_at_checked(length)
}

fn unquoted(string: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = string { inner } else { string }
}

fn would_change(literal: &[u8]) -> bool {
    match serde_json::from_slice::<Number>(literal) {
        Ok(number) if !number.is_f64() => false,
        Ok(number) => {
            magnitude(&number.to_string()) != magnitude(&String::from_utf8_lossy(literal))
        }
        // A number that is well formed and still cannot be read is out of range.
        Err(_) => serde_json::from_slice::<IgnoredAny>(literal).is_ok(),
    }
}

/// The significant digits and the power of ten of the last one, so that `1.50` equals `15e-1`.
fn magnitude(number: &str) -> Option<(String, i64)> {
    let (decimal, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let all = [whole, fraction].concat();
    let digits = all.trim_start_matches(['-', '0']);
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some((String::new(), 0));
    }
    let shift = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    Some((significant.into(), exponent.parse::<i64>().ok()?.checked_add(shift)?))
}

/// Writes a path like `metadata.scores[2]`.
fn spelt(path: &[PathSegment]) -> String {
    let step = |step: &PathSegment| match step {
        PathSegment::Member(name) => format!(".{}", String::from_utf8_lossy(name)),
        PathSegment::Item(index) => format!("[{index}]"),
    };
    let text: String = path.iter().map(step).collect();
    text.strip_prefix('.').unwrap_or(&text).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::json::parse_own;

    fn check(text: &str) -> Result<(), String> {
        require_exact_numbers(text.as_bytes(), |_| true)
    }

    #[test]
    fn any_spelling_of_a_number_that_is_held_passes() {
        let literals = "0 -0 0e99999999999999999999 1.50 15E-1 0.0010 1e+2 100000000000000000000 \
                        9007199254740993 18446744073709551615 -9223372036854775808";
        for literal in literals.split(' ') {
            assert_eq!(check(&format!(r#"{{"a":{literal}}}"#)), Ok(()), "{literal}");
        }
    }

    #[test]
    fn a_number_that_would_change_is_named() {
        let literals = "18446744073709551616 -9223372036854775809 9007199254740993.0 \
                        0.10000000000000001 1e400 1e-400 1e-99999999999999999999";
        for literal in literals.split(' ') {
            let text = format!(r#"{{"x": "\\\"[1e400", "a" : [[1, 2], {{"b": {literal}}}]}}"#);
            assert!(check(&text).unwrap_err().starts_with("a[1].b: "), "{literal}");
        }
    }

    proptest! {
        #[test]
        fn every_double_passes_and_is_read_back(bits in any::<u64>()) {
            let value = json!({"a": f64::from_bits(bits)});
            prop_assert_eq!(check(&value.to_string()), Ok(()));
            prop_assert_eq!(parse_own::<Value>(value.to_string().as_bytes()).unwrap(), value);
        }
    }
}
