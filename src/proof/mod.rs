//! VXP Proof 0.1: the chain of signed statements that records one operation.

pub mod digest;
#[cfg(feature = "company")]
pub mod issue;
mod kind;
mod verify;

pub use digest::TermsInput;
pub use kind::{Kind, Role};
pub use verify::{Failure, Logged, ProofCheck, Proven, Signers};

pub const STATEMENT_TYP: &str = "vxp-stmt+sd-jwt";
