//! What a verification found, and the JSON that every verifier of VXP Proof says it in.

use serde::Serialize;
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

    pub fn verdict(&self) -> impl Serialize {
        let (error, description) = self.code_and_description();
        let seq = if let Self::Check(_, seq) = self { *seq } else { None };
        let final_state = (error == "no_outcome").then_some("unknown");
        InvalidVerdict { valid: false, error, seq, final_state, description }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.verdict()).unwrap_or_default()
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
    /// The revision that was approved, and the method of approval.
    pub approval: Option<(usize, &'static str)>,
    pub executed: bool,
    /// Whether any read-back matched.
    pub read_back: bool,
    /// Who holds the keys, as the metadata declares it. The verifier cannot check this.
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
    pub fn verdict(&self) -> impl Serialize {
        let (revision, approval) = self.approval.unzip();
        let is_custody_canonical = canonical_json(&self.custody).is_ok();
        ValidVerdict {
            valid: true,
            final_state: self.final_state,
            revision,
            approval,
            derived_assurance: self.assurance(),
            single_root: "operator",
            custody_declared: is_custody_canonical.then_some(&self.custody),
            logged: false,
            company: &self.company,
            anchor: "issuer",
            key_source: if self.from_saved_material {
                "issuer_metadata_saved"
            } else {
                "issuer_metadata_live"
            },
            profile: "issuer",
            statements: self.statements,
            log_inclusion: if self.log.is_some() { "ok" } else { "absent" },
            tree_size: self.log.map(|log| log.tree_size),
            live_tree_size: self.log.map(|log| log.live_tree_size),
            consistency: self.log.map(|_| "ok"),
            witnesses: self.log.map(|log| log.witnesses),
            operation: self.matches_operation.then_some("matches"),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.verdict()).unwrap_or_default()
    }

    fn assurance(&self) -> Vec<&'static str> {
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

#[derive(Serialize)]
struct InvalidVerdict {
    valid: bool,
    error: String,
    seq: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    final_state: Option<&'static str>,
    /// An explanation, given only for the codes that have many causes.
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

#[derive(Serialize)]
struct ValidVerdict<'a> {
    valid: bool,
    final_state: &'static str,
    revision: Option<usize>,
    approval: Option<&'static str>,
    derived_assurance: Vec<&'static str>,
    single_root: &'static str,
    custody_declared: Option<&'a Value>,
    logged: bool,
    company: &'a str,
    anchor: &'static str,
    key_source: &'static str,
    profile: &'static str,
    statements: usize,
    log_inclusion: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree_size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    live_tree_size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    consistency: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witnesses: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<&'static str>,
}
