//! The kinds of statement, and who signs each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Company,
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Request,
    Terms,
    Counter,
    UserApproval,
    CompanyReview,
    Execution,
    ReadBack,
    Outcome,
    Correction,
    Revocation,
}

impl Kind {
    pub fn signer(self) -> Role {
        use Kind::*;
        match self {
            Request | Counter | UserApproval | Execution | ReadBack => Role::Operator,
            Terms | CompanyReview | Outcome | Correction | Revocation => Role::Company,
        }
    }
}
