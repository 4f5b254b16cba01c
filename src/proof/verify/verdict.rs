//! What a verification found, and the JSON that every verifier of VXP Proof says it in.

use serde_json::Value;

use crate::jose::{CanonicalError, canonical_json};
use crate::verify::{Defect, Unanchored};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A check's code, and the position of the statement that failed it.
    Check(&'static str, Option<usize>),
    /// A code that is reported without a position, wherever it arises.
    Unplaced(&'static str),
    /// Input that no check has a code for, and what is wrong with it.
    Malformed(&'static str),
    Unanchored(Unanchored),
}

pub(super) fn require(holds: bool, code: &'static str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::of(code)) }
}

impl Failure {
    pub(super) const fn of(code: &'static str) -> Self {
        Self::Check(code, None)
    }

    pub(super) fn at(self, seq: usize) -> Self {
        match self {
            Self::Check(code, _) => Self::Check(code, Some(seq)),
            unplaced => unplaced,
        }
    }

    pub fn missing_document(&self) -> Option<&str> {
        match self {
            Self::Unanchored(Unanchored::Missing(url)) => Some(url),
            _ => None,
        }
    }

    /// The codes that have many causes come with a `description`.
    pub fn to_json(&self) -> String {
        let mut json = Object::new(false);
        let (code, description) = self.code_and_description();
        json.text("error", &code);
        match self {
            Self::Check(_, Some(seq)) => json.count("seq", *seq as u64),
            _ => json.add("seq", "null"),
        }
        if code == "no_outcome" {
            json.text("final_state", "unknown");
        }
        if let Some(description) = description {
            json.text("description", &description);
        }
        json.close()
    }

    fn code_and_description(&self) -> (String, Option<String>) {
        let (code, description) = match self {
            Self::Check(code, _) | Self::Unplaced(code) => (*code, None),
            Self::Malformed(cause) => ("malformed_input", Some((*cause).to_owned())),
            Self::Unanchored(unanchored) => match unanchored {
                Unanchored::Unusable(url, Defect::Insecure) => {
                    return (["insecure_url:", url].concat(), None);
                }
                Unanchored::Unusable(_, Defect::RepeatedName) => ("duplicate_member", None),
                Unanchored::Unusable(_, Defect::NotAnObject) => {
                    ("malformed_input", Some(unanchored.cause()))
                }
                _ => ("issuer_not_anchored", Some(unanchored.cause())),
            },
        };
        (code.to_owned(), description)
    }
}

impl From<Unanchored> for Failure {
    fn from(unanchored: Unanchored) -> Self {
        Self::Unanchored(unanchored)
    }
}

impl From<CanonicalError> for Failure {
    fn from(error: CanonicalError) -> Self {
        match error {
            CanonicalError::NumberOutOfProfile => Self::Unplaced("number_out_of_profile"),
            CanonicalError::LoneSurrogate => Self::Unplaced("lone_surrogate"),
            CanonicalError::TooDeep => Self::Malformed(error.cause()),
        }
    }
}

/// A package that passed every check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proven {
    pub final_state: &'static str,
    /// Its revision and method.
    pub approval: Option<(usize, &'static str)>,
    pub executed: bool,
    /// Whether any read-back matched.
    pub read_back: bool,
    /// As the metadata declares it. Nothing can check it.
    pub custody: Value,
    pub company: String,
    pub from_saved_material: bool,
    pub statements: usize,
    pub log: Option<Logged>,
    pub matches_operation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Logged {
    pub tree_size: u64,
    pub live_tree_size: u64,
    pub witnesses: usize,
}

impl Proven {
    pub fn to_json(&self) -> String {
        let mut json = Object::new(true);
        json.text("final_state", self.final_state);
        if let Some((revision, method)) = self.approval {
            json.count("revision", revision as u64);
            json.text("approval", method);
        } else {
            json.add("revision", "null");
            json.add("approval", "null");
        }
        json.value("derived_assurance", &self.assurance());
        json.text("single_root", "operator");
        json.value("custody_declared", &self.custody);
        json.add("logged", "false");
        json.text("company", &self.company);
        json.text("anchor", "issuer");
        let saved = self.from_saved_material;
        json.text(
            "key_source",
            if saved { "issuer_metadata_saved" } else { "issuer_metadata_live" },
        );
        json.text("profile", "issuer");
        json.count("statements", self.statements as u64);
        json.text("log_inclusion", if self.log.is_some() { "ok" } else { "absent" });
        if let Some(log) = self.log {
            json.count("tree_size", log.tree_size);
            json.count("live_tree_size", log.live_tree_size);
            json.text("consistency", "ok");
            json.count("witnesses", log.witnesses as u64);
        }
        if self.matches_operation {
            json.text("operation", "matches");
        }
        json.close()
    }

    fn assurance(&self) -> Value {
        let method = self.approval.map(|(_, method)| method);
        let levels = [
            (true, "issuer_key_attested"),
            (self.executed, "operator_observed"),
            (self.read_back, "operator_reported_read_back"),
            (method == Some("company_channel"), "operator_reported_channel_approval"),
            (method == Some("agent_asserted"), "operator_reported_agent_approval"),
        ];
        levels.iter().filter(|(reached, _)| *reached).map(|(_, name)| *name).collect()
    }
}

/// The text of a verdict, whose members keep the order that they are added in.
struct Object(String);

impl Object {
    fn new(valid: bool) -> Self {
        Self(format!(r#"{{"valid":{valid}"#))
    }

    fn add(&mut self, name: &str, json: &str) {
        self.0.extend([",\"", name, "\":", json]);
    }

    fn value(&mut self, name: &str, value: &Value) {
        self.add(name, canonical_json(value).as_deref().unwrap_or("null"));
    }

    fn text(&mut self, name: &str, text: &str) {
        self.value(name, &text.into());
    }

    fn count(&mut self, name: &str, count: u64) {
        self.add(name, &count.to_string());
    }

    fn close(self) -> String {
        self.0 + "}"
    }
}
