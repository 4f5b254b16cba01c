//! The account behind a signed-in request to a conversation (Poppy §4).

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::error::{Code, Result};
use crate::relationship::delegation::Delegation;
use crate::seal::Place;
use crate::store::{Tx, UseCase};

/// How many User IDs one sign-in may use. An agent needs only one, but each is stored for export and
/// erasure.
const MAX_USER_IDS: usize = 16;

/// The account behind a signed-in request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Account {
    pub sign_in: Place,
    pub until: Instant,
}

/// Checks a sign-in. It runs in the Customer object, before each signed-in request.
#[derive(Serialize, Deserialize)]
pub struct UseSignIn {
    pub place: Place,
    pub sub: String,
}

impl UseCase for UseSignIn {
    type Output = Account;

    fn run(self, tx: &mut Tx) -> Result<Account> {
        let mut delegation = Delegation::live(tx, &self.place.key)?
            .ok_or_else(|| Code::InvalidToken.because("the sign-in was revoked or has expired"))?;
        if !delegation.user_ids.contains(&self.sub) {
            if delegation.user_ids.len() >= MAX_USER_IDS {
                let cause = format!("one sign-in serves {MAX_USER_IDS} User IDs at most");
                return Err(Code::InvalidToken.because(cause));
            }
            delegation.user_ids.push(self.sub);
            tx.put(&delegation.key, &delegation)?;
        }
        Ok(Account { sign_in: self.place, until: delegation.expires_at })
    }
}

pub use crate::released::poppy_sign_in::*;
