//! Puts a statement's disclosures (RFC 9901) in the places that its payload keeps for them.
//! Nothing is removed from a map, since that routine is a large one for the browser build.

use serde_json::{Map, Value};

use super::Failure;
use super::reading::{json, lenient_base64url};
use super::verdict::require;
use crate::jose::{CanonicalError, MAX_NESTING, from_base64url, sha256_base64url};

pub const MIN_SALT_BYTES: usize = 16;
const MALFORMED: Failure = Failure::of("disclosure_malformed");
const BAD_SD: Failure = Failure::of("bad_sd");

/// Applies the disclosures in `presented`, which is what follows the statement's first `~`.
pub fn apply(payload: &mut Value, presented: &str) -> Result<(), Failure> {
    require(payload.get("_sd_alg").is_none_or(|name| name == "sha-256"), "bad_sd_alg")?;

    let mut disclosures = Disclosures::default();
    for encoded in presented.split_terminator('~') {
        if !encoded.is_ascii() {
            return Err(Failure::Malformed("a disclosure is not ASCII"));
        }
        let bytes = from_base64url(encoded).ok_or(Failure::of("non_canonical_encoding"))?;
        let disclosure = json(&bytes, MALFORMED, MALFORMED)?;
        let earlier = disclosures.presented.insert(sha256_base64url(encoded), disclosure);
        require(earlier.is_none(), "disclosure_repeated")?;
    }
    disclosures.fill(payload, 0)?;
    let Disclosures { presented, met } = disclosures;
    require(presented.keys().all(|hash| met.contains_key(hash)), "disclosure_digest_mismatch")
}

/// A statement's disclosures. Both collections are keyed by a disclosure's hash.
#[derive(Default)]
struct Disclosures {
    presented: Map<String, Value>,
    met: Map<String, Value>,
}

impl Disclosures {
    fn fill(&mut self, value: &mut Value, depth: usize) -> Result<(), Failure> {
        match value {
            // Limit the depth, since disclosures can nest in one another without end.
            Value::Object(_) | Value::Array(_) if depth == MAX_NESTING => {
                Err(CanonicalError::TooDeep.into())
            }
            Value::Object(members) => self.fill_object(members, depth + 1),
            Value::Array(items) => self.fill_array(items, depth + 1),
            _ => Ok(()),
        }
    }

    fn fill_object(
        &mut self,
        members: &mut Map<String, Value>,
        depth: usize,
    ) -> Result<(), Failure> {
        require(depth == 1 || !members.contains_key("_sd_alg"), "bad_sd_alg")?;
        let mut hashes = None;
        for (name, mut member) in std::mem::take(members) {
            if name == "_sd" {
                hashes = Some(member);
            } else if name != "_sd_alg" {
                self.fill(&mut member, depth)?;
                members.insert(name, member);
            }
        }
        let Some(hashes) = hashes else { return Ok(()) };
        let hashes = hashes.as_array().filter(|all| all.iter().all(Value::is_string));
        for hash in hashes.ok_or(BAD_SD)? {
            let Some(mut disclosure) = self.take(hash)? else { continue };
            let [salt, Value::String(name), value] = disclosure.as_mut_slice() else {
                return Err(MALFORMED);
            };
            require_strong(salt)?;
            require(name != "_sd" && name != "...", "disclosure_bad_name")?;
            require(!members.contains_key(name.as_str()), "disclosure_claim_exists")?;
            self.fill(value, depth)?;
            members.insert(std::mem::take(name), value.take());
        }
        Ok(())
    }

    fn fill_array(&mut self, items: &mut Vec<Value>, depth: usize) -> Result<(), Failure> {
        for mut item in std::mem::take(items) {
            if let Some(hash) = item.get("...") {
                require(item.as_object().is_some_and(|members| members.len() == 1), "bad_sd")?;
                let Some(mut disclosure) = self.take(hash)? else { continue };
                let [salt, value] = disclosure.as_mut_slice() else { return Err(MALFORMED) };
                require_strong(salt)?;
                item = value.take();
            }
            self.fill(&mut item, depth)?;
            items.push(item);
        }
        Ok(())
    }

    /// Takes the disclosure with this hash, or gives `None` if it was withheld.
    fn take(&mut self, hash: &Value) -> Result<Option<Vec<Value>>, Failure> {
        let hash = hash.as_str().ok_or(BAD_SD)?;
        require(self.met.insert(hash.to_owned(), Value::Null).is_none(), "sd_digest_repeated")?;
        match self.presented.get_mut(hash).map(Value::take) {
            None => Ok(None),
            Some(Value::Array(parts)) => Ok(Some(parts)),
            Some(_) => Err(MALFORMED),
        }
    }
}

fn require_strong(salt: &Value) -> Result<(), Failure> {
    let salt = salt.as_str().and_then(lenient_base64url).ok_or(MALFORMED)?;
    require(salt.len() >= MIN_SALT_BYTES, "weak_salt")
}
