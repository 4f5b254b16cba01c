//! A request that is signed before it is stored, so that it and its first attempt are written as one.
//! No other call can tell: if one comes meanwhile, the request is stored as it stands before that runs.

use std::cell::Cell;
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use vxp_relationship::clock::Instant;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::relationship::initiate::{Admitted, Initiate, Initiated};
use vxp_relationship::store::{Buffered, Tx, Writes};
use wasm_bindgen::prelude::*;

use super::Object;
use crate::platform::{now, random_text};

/// A transaction whose writes are still in memory.
struct Draft {
    object: Object,
    writes: Writes,
    wake_at: Option<Instant>,
}

impl Draft {
    fn run<T>(&mut self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (stored, seed) = (self.object.open()?, random_text()?);
        let mut store = Buffered { stored: &stored, writes: &mut self.writes };
        let mut tx = Tx::new(&self.object.edge.company, &mut store, now(), &seed);
        tx.wake_at = self.wake_at;
        body(&mut tx).inspect(|_| self.wake_at = tx.wake_at)
    }

    fn commit(mut self, last: impl FnOnce(&mut Tx) -> Result<Initiated>) -> Result<Initiated> {
        let outcome = self.run(last)?;
        self.object.store_all(&self.writes)?;
        self.object.wake_by(self.wake_at).map(|()| outcome)
    }
}

enum Signing {
    Held(Draft, Box<Admitted>),
    Interrupted(Result<Initiated>),
}

impl Object {
    pub(super) async fn initiate_signed(&self, request: &Initiate) -> Result<Initiated> {
        let mut draft = Draft { object: self.clone(), writes: Writes::new(), wake_at: None };
        let admitted = match draft.run(|tx| request.admit(tx))? {
            Continue(admitted) => Box::new(admitted),
            Break(outcome) => return Ok(outcome),
        };
        let message = admitted.message();
        let state = Rc::new(Cell::new(Some(Signing::Held(draft, admitted))));
        let interrupt = interruption(Rc::clone(&state));
        self.memory.set_interrupt(Some(interrupt.as_ref().unchecked_ref()));
        let signed = self.edge.sign(&message).await;
        match state.take() {
            Some(Signing::Held(draft, admitted)) => {
                self.memory.set_interrupt(None);
                draft.commit(|tx| admitted.begin(tx, signed?))
            }
            Some(Signing::Interrupted(outcome)) => outcome,
            None => Err(Error::internal("a draft was lost")),
        }
    }

    /// Comes before every transaction.
    pub(super) fn store_any_draft(&self) {
        if let Some(interrupt) = self.memory.interrupt() {
            self.memory.set_interrupt(None);
            interrupt.call0(&JsValue::NULL).ok();
        }
    }
}

fn interruption(state: Rc<Cell<Option<Signing>>>) -> Closure<dyn Fn()> {
    Closure::new(move || {
        if let Some(Signing::Held(draft, admitted)) = state.take() {
            state.set(Some(Signing::Interrupted(draft.commit(|tx| admitted.store(tx)))));
        }
    })
}
