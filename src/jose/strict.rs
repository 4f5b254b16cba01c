//! Reads JSON so that what has no canonical form can be named. Serde lets a repeated name pass, and
//! calls a lone surrogate or `NaN` a syntax error.

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::canonical::{LONE_SURROGATE, MAX_NESTING};

/// Stands for every number that is no `i64`, whose value nothing needs.
const NOT_AN_INTEGER: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrictError {
    NotJson,
    RepeatedName,
    LoneSurrogateInName,
    TooDeep,
}

use StrictError::{LoneSurrogateInName, NotJson, RepeatedName, TooDeep};

/// Skips a byte-order mark. A value with no canonical form reads as a float, which
/// [`super::canonical_json`] then refuses for the right reason.
pub fn strict_json(bytes: &[u8]) -> Result<Value, StrictError> {
    let text = str::from_utf8(bytes).map_err(|_| NotJson)?;
    let mut reader = Reader { rest: text.strip_prefix('\u{feff}').unwrap_or(text) };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(NotJson) }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value, StrictError> {
        if depth == MAX_NESTING && (self.takes("[") || self.takes("{")) {
            Err(TooDeep)
        } else if self.takes("[") {
            self.array(depth + 1)
        } else if self.takes("{") {
            self.object(depth + 1)
        } else if self.takes("\"") {
            Ok(self.string()?.map_or(LONE_SURROGATE.into(), Value::String))
        } else {
            self.word()
        }
    }

    fn array(&mut self, depth: usize) -> Result<Value, StrictError> {
        let mut items = Vec::new();
        while !self.takes("]") {
            if !items.is_empty() {
                self.needs(",")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::Array(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value, StrictError> {
        let mut members = Map::new();
        let mut repeated = false;
        while !self.takes("}") {
            if !members.is_empty() {
                self.needs(",")?;
            }
            self.needs("\"")?;
            let name = self.string()?.ok_or(LoneSurrogateInName)?;
            self.needs(":")?;
            repeated |= members.insert(name, self.value(depth)?).is_some();
        }
        if repeated { Err(RepeatedName) } else { Ok(Value::Object(members)) }
    }

    /// Reads a string from after its opening quote. Gives `None` if it has a lone surrogate.
    fn string(&mut self) -> Result<Option<String>, StrictError> {
        let mut units = Vec::new();
        let mut characters = self.rest.chars();
        loop {
            match characters.next().ok_or(NotJson)? {
                '"' => break,
                '\\' => units.push(escaped(&mut characters).ok_or(NotJson)?),
                ..' ' => return Err(NotJson),
                character => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            }
        }
        self.rest = characters.as_str();
        Ok(String::from_utf16(&units).ok())
    }

    fn word(&mut self) -> Result<Value, StrictError> {
        Ok(match self.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)) {
            "null" => Value::Null,
            "true" => true.into(),
            "false" => false.into(),
            "NaN" | "Infinity" | "-Infinity" => NOT_AN_INTEGER.into(),
            number => {
                serde_json::from_slice::<IgnoredAny>(number.as_bytes()).map_err(|_| NotJson)?;
                number.parse::<i64>().map_or(NOT_AN_INTEGER.into(), Value::from)
            }
        })
    }

    fn needs(&mut self, mark: &str) -> Result<(), StrictError> {
        if self.takes(mark) { Ok(()) } else { Err(NotJson) }
    }

    fn takes(&mut self, mark: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn skip_space(&mut self) {
        self.take_while(|byte| b" \t\n\r".contains(&byte));
    }

    fn take_while(&mut self, wanted: fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().take_while(|byte| wanted(*byte)).count();
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or(("", self.rest));
        self.rest = rest;
        taken
    }
}

/// The UTF-16 unit that follows a backslash.
fn escaped(characters: &mut std::str::Chars) -> Option<u16> {
    Some(match characters.next()? {
        literal @ ('"' | '\\' | '/') => literal as u16,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'f' => 0x0c,
        'r' => 0x0d,
        'u' => (0..4)
            .try_fold(0, |unit, _| Some(unit << 4 | characters.next()?.to_digit(16)? as u16))?,
        _ => return None,
    })
}
