//! Calling an object from outside it.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::{Count, Refund, Spend};
use vxp_relationship::oauth::client_cache;
use vxp_relationship::oauth::token::{Admit, Grant};
use vxp_relationship::seal::Address;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::Call;
use crate::deployment::Edge;
use crate::platform::{Namespace, thrown};

const CONSENT: &str = "VXP_CONSENT";
const CUSTOMER: &str = "VXP_CUSTOMER";
const GUARD: &str = "VXP_GUARD";
const PARTY: &str = "VXP_PARTY";
pub const BINDINGS: [&str; 4] = [CONSENT, CUSTOMER, GUARD, PARTY];

#[derive(Serialize, Deserialize)]
pub(super) struct Message<'a> {
    #[serde(default)]
    pub request_id: String,
    /// Checked first, when the call is an agent's and this object is that of its token.
    pub admit: Option<Admit>,
    #[serde(borrow)]
    pub call: &'a RawValue,
}

/// From bytes, like all JSON here: each kind of input would add its own copy of every type's reader.
pub(super) fn decode<'a, T: Deserialize<'a>>(call_name: &str, json: &'a str) -> Result<T> {
    serde_json::from_slice(json.as_bytes()).map_err(|_| unreadable(call_name))
}

fn unreadable(call_name: &str) -> Error {
    Error::internal(format!("unreadable message of {call_name}"))
}

pub struct Remote<'a> {
    edge: &'a Edge,
    binding: &'static str,
    name: String,
}

impl Remote<'_> {
    pub async fn ask<C: Call>(&self, call: &C) -> Result<C::Output> {
        self.ask_admitting(None, call).await
    }

    pub async fn ask_admitting<C: Call>(
        &self,
        admit: Option<Admit>,
        call: &C,
    ) -> Result<C::Output> {
        let call = to_raw_value(call).map_err(Error::internal)?;
        decode(C::NAME, self.send(C::NAME, admit, &call).await?.get())
    }

    /// Not generic, so that the bundle has one copy of it.
    async fn send(
        &self,
        name: &str,
        admit: Option<Admit>,
        call: &RawValue,
    ) -> Result<Box<RawValue>> {
        let request_id = self.edge.request_id.clone();
        let message =
            serde_json::to_string(&Message { request_id, admit, call }).map_err(Error::internal)?;
        let namespace: Namespace = self.edge.env.binding(self.binding).unchecked_into();
        let answer =
            async { JsFuture::from(namespace.get_by_name(&self.name)?.ask(name, &message)?).await };
        // A deploy or an overload. The call may have run, so only its caller can decide to repeat it.
        let answer = answer.await.map_err(|exception| {
            self.edge.log().failure(
                "object_unavailable",
                &thrown(exception),
                serde_json::json!({"call": name}),
            );
            Code::TemporarilyUnavailable.because("storage did not answer; try again").retry_after(1)
        })?;
        decode(name, &answer.as_string().unwrap_or_default())?
    }
}

impl Edge {
    pub fn customer(&self, address: &Address) -> Remote<'_> {
        Remote { edge: self, binding: CUSTOMER, name: address.as_str().into() }
    }

    pub fn party(&self, address: &Address) -> Remote<'_> {
        Remote { edge: self, binding: PARTY, name: address.as_str().into() }
    }

    pub fn consent(&self, name: String) -> Remote<'_> {
        Remote { edge: self, binding: CONSENT, name }
    }

    /// The first character of a random or hashed key picks one of 64 shards.
    fn guard(&self, key: &str) -> Remote<'_> {
        Remote { edge: self, binding: GUARD, name: key.chars().take(1).collect() }
    }

    pub fn client_guard(&self, client_id: &str) -> Remote<'_> {
        self.guard(&client_cache::key(&self.company, client_id))
    }

    /// The object that knows whether a grant's tokens still hold.
    pub fn home_of(&self, grant: &Grant) -> Remote<'_> {
        grant.customer().map_or_else(|| self.guard(grant.name()), |address| self.customer(address))
    }

    /// False if it was spent before.
    pub async fn spend(&self, once: &Spend) -> Result<bool> {
        self.guard(&once.key).ask(once).await
    }

    pub async fn count(&self, counter: &Count) -> Result<()> {
        self.guard(&counter.key).ask(counter).await
    }

    pub async fn refund(&self, counter: Count) -> Result<()> {
        self.guard(&counter.key).ask(&Refund(counter)).await
    }
}
