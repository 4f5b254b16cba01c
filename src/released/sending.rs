//! The steps in which a host of version 0.1 sent a request. Each now runs a whole use case.

#![allow(deprecated)]

use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::Value;

use crate::agreement::claims::Claims;
use crate::error::Result;
use crate::jose::{Jws, Unsigned};
use crate::outbox::delivery::{Attempt, BeginAttempt, FinishAttempt};
use crate::outbox::entry::{Entry, not_found};
use crate::outbox::initiate::{Initiate, Initiated};
use crate::store::{Tx, UseCase};

/// A request that [`Initiate`] has recorded, and that is still to be signed.
#[deprecated = "run Initiate, then BeginAttempt with the signed message"]
#[must_use]
pub struct Admitted(Box<Entry>);

impl Initiate {
    #[deprecated = "run Initiate as a UseCase"]
    pub fn admit(&self, tx: &mut Tx) -> Result<ControlFlow<Initiated, Admitted>> {
        match self.run(tx)? {
            Initiated::Recorded(entry, _) => Ok(Continue(Admitted(entry))),
            outcome @ (Initiated::Repeat(_) | Initiated::NeedsQuote(_)) => Ok(Break(outcome)),
        }
    }
}

impl Admitted {
    pub fn message(&self) -> Unsigned {
        self.0.claims.unsigned()
    }

    /// Gives the order to sign. The entry is stored already.
    pub fn store(self, _tx: &mut Tx) -> Result<Initiated> {
        let attempt = Attempt::Sign { key: self.0.key.clone(), message: self.message() };
        Ok(Initiated::Recorded(self.0, attempt))
    }

    /// Begins the first attempt. If it may not start, this gives what [`Self::store`] gives.
    pub fn begin(self, tx: &mut Tx, signed: Jws) -> Result<Initiated> {
        let attempt = BeginAttempt { key: self.0.key.clone(), signed: Some(signed) }.run(tx)?;
        let entry = Box::new(tx.get::<Entry>(&self.0.key)?.ok_or_else(not_found)?);
        match attempt {
            Some(attempt) => Ok(Initiated::Recorded(entry, attempt)),
            None => Self(entry).store(tx),
        }
    }
}

impl FinishAttempt {
    #[deprecated = "run FinishAttempt as a UseCase"]
    pub fn of(self, tx: &mut Tx, _stored: Entry) -> Result<Value> {
        self.run(tx)
    }
}
