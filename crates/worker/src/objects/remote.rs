//! Calling an object from outside it. The message is `{"request_id", "admit", "to_customer", "call"}`, and the answer
//! is `{"Ok": output}` or `{"Err": error}`.

use futures_util::future::{FutureExt, LocalBoxFuture};
use serde::Serialize;
use serde::de::DeserializeOwned;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::{Count, IsSpent, Refund, Spend};
use vxp_relationship::json::parse_own;
use vxp_relationship::oauth::client_cache;
use vxp_relationship::oauth::token::{Admit, Grant};
use vxp_relationship::seal::Address;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::Call;
use crate::deployment::Edge;
use crate::platform::{Namespace, random_u64, thrown};

const CONSENT: &str = "VXP_CONSENT";
const CUSTOMER: &str = "VXP_CUSTOMER";
const GUARD: &str = "VXP_GUARD";
const PARTY: &str = "VXP_PARTY";
pub const BINDINGS: [&str; 4] = [CONSENT, CUSTOMER, GUARD, PARTY];

/// Boxed, so that its callers share one copy of the code behind it.
pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T>>;

/// A call's output as the object wrote it, for passing on unread.
pub struct Json(pub String);

impl Json {
    pub fn of(value: &impl Serialize) -> Result<Self> {
        serde_json::to_string(value).map(Self).map_err(Error::internal)
    }
}

pub(super) fn unreadable(call_name: &str) -> Error {
    Error::internal(format!("unreadable message of {call_name}"))
}

pub struct Remote<'a> {
    edge: &'a Edge,
    binding: &'static str,
    name: String,
    admit: Option<Admit>,
}

impl<'a> Remote<'a> {
    /// For an agent's call to the object of its own token, which then checks that first.
    pub fn admitting(self, admit: Option<Admit>) -> Self {
        Self { admit, ..self }
    }

    pub fn ask<C: Call>(&self, call: &C) -> Pending<'a, C::Output> {
        read(C::NAME, self.relay(call))
    }

    pub fn relay<C: Call>(&self, call: &C) -> Pending<'a, Json> {
        self.send(C::NAME, Json::of(call))
    }

    fn send(&self, name: &'static str, call: Result<Json>) -> Pending<'a, Json> {
        let (edge, binding, object) = (self.edge, self.binding, self.name.clone());
        let message = call.and_then(|call| self.message(&call));
        async move {
            let (message, namespace) =
                (message?, edge.env.binding(binding).unchecked_into::<Namespace>());
            let answer = async {
                JsFuture::from(namespace.get_by_name(&object)?.ask(name, &message)?).await
            };
            // A deploy or an overload. The call may have run, so only its caller can decide to repeat it.
            let answer = answer.await.map_err(|exception| {
                let fields = serde_json::json!({"call": name});
                edge.log().failure("object_unavailable", &thrown(exception), fields);
                Code::TemporarilyUnavailable
                    .because("storage did not answer; try again")
                    .retry_after(1)
            })?;
            output(name, &answer.as_string().unwrap_or_default())
        }
        .boxed_local()
    }

    fn message(&self, Json(call): &Json) -> Result<String> {
        let (Json(id), Json(admit)) = (Json::of(&self.edge.request_id)?, Json::of(&self.admit)?);
        let to_customer = self.binding == CUSTOMER;
        Ok(format!(
            r#"{{"request_id":{id},"admit":{admit},"to_customer":{to_customer},"call":{call}}}"#
        ))
    }
}

fn read<'a, T: DeserializeOwned + 'a>(
    name: &'static str,
    answer: Pending<'a, Json>,
) -> Pending<'a, T> {
    answer.map(|json| parse_own(json?.0.as_bytes()).map_err(|_| unreadable(name))).boxed_local()
}

/// The answer that carries this outcome of a call.
pub fn answer(outcome: Result<Json>) -> serde_json::Result<String> {
    match outcome {
        Ok(Json(output)) => Ok(format!(r#"{{"Ok":{output}}}"#)),
        Err(error) => serde_json::to_string(&Err::<(), _>(error)),
    }
}

fn output(name: &str, answer: &str) -> Result<Json> {
    match answer.strip_prefix(r#"{"Ok":"#).and_then(|rest| rest.strip_suffix('}')) {
        Some(output) => Ok(Json(output.into())),
        None => Err(parse_own::<Result<()>>(answer.as_bytes())
            .ok()
            .and_then(Result::err)
            .unwrap_or_else(|| unreadable(name))),
    }
}

impl Edge {
    fn remote(&self, binding: &'static str, name: String) -> Remote<'_> {
        Remote { edge: self, binding, name, admit: None }
    }

    pub fn customer(&self, address: &Address) -> Remote<'_> {
        self.remote(CUSTOMER, address.as_str().into())
    }

    pub fn party(&self, address: &Address) -> Remote<'_> {
        self.remote(PARTY, address.as_str().into())
    }

    pub fn consent(&self, name: String) -> Remote<'_> {
        self.remote(CONSENT, name)
    }

    /// The first character of a random or hashed key picks one of 64 shards.
    pub fn guard(&self, key: &str) -> Remote<'_> {
        self.remote(GUARD, key.chars().take(1).collect())
    }

    /// Its name is no shard's, and does not depend on the sealing key.
    pub fn identity_guard(&self) -> Remote<'_> {
        self.remote(GUARD, "identity".into())
    }

    pub fn client_guard(&self, client_id: &str) -> Remote<'_> {
        self.guard(&client_cache::key(&self.company, client_id))
    }

    /// The object that knows whether a grant's tokens still hold.
    pub fn home_of(&self, grant: &Grant) -> Remote<'_> {
        grant.customer().map_or_else(|| self.guard(grant.name()), |address| self.customer(address))
    }

    /// False if it was spent before.
    pub fn spend(&self, once: &Spend) -> Pending<'_, bool> {
        self.guard(&once.key).ask(once)
    }

    pub fn is_spent(&self, once: &Spend) -> Pending<'_, bool> {
        self.guard(&once.key).ask(&IsSpent(once.key.clone()))
    }

    pub fn count(&self, counter: &Count) -> Pending<'_, ()> {
        self.guard(&counter.key).ask(counter)
    }

    /// For a counter that all of one agent's users share.
    pub async fn count_spread(&self, counter: Count) -> Result<()> {
        self.count(&counter.spread(&self.company, random_u64()?)).await
    }

    pub fn refund(&self, counter: Count) -> Pending<'_, ()> {
        self.guard(&counter.key).ask(&Refund(counter))
    }
}
