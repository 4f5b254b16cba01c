//! VXP Proof 0.1: the chain of signed statements that records one operation.

pub mod digest;
#[cfg(feature = "company")]
pub mod issue;
mod kind;

pub use digest::TermsInput;
pub use kind::{Kind, Role};

pub const STATEMENT_TYP: &str = "vxp-stmt+sd-jwt";
