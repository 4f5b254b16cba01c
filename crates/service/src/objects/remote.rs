//! Calling an object from outside it, and which object holds what.

use std::marker::PhantomData;

use futures_util::future::{LocalBoxFuture, try_join_all};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use vxp_relationship::config::Jurisdiction;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::{Count, IsSpent, Refund, Spend};
use vxp_relationship::json::parse_own;
use vxp_relationship::oauth::client_cache;
use vxp_relationship::oauth::token::{Admit, Grant};
use vxp_relationship::seal::Address;

use super::message::{Envelope, unreadable};
use super::{ServedBy, class};
use crate::deployment::Edge;
use crate::host::{Class, Hosting, ObjectName};

pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T>>;

/// One object of the class `C`.
pub struct Remote<C> {
    edge: Edge,
    object: ObjectName,
    admit: Option<Admit>,
    class: PhantomData<C>,
}

impl Remote<class::Customer> {
    /// Has the object check the agent's token before the call. The object must be the token's own.
    pub fn admitting(self, admit: Option<Admit>) -> Self {
        Self { admit, ..self }
    }
}

impl<C> Remote<C> {
    pub fn ask<T: ServedBy<C>>(&self, call: &T) -> Pending<'static, T::Output> {
        let sent = self.send(T::NAME, to_raw_value(call));
        Box::pin(
            async move { parse_own(sent.await?.get().as_bytes()).map_err(|_| unreadable(T::NAME)) },
        )
    }

    fn send(
        &self,
        call_name: &'static str,
        call: serde_json::Result<Box<RawValue>>,
    ) -> Pending<'static, Box<RawValue>> {
        let (edge, object) = (self.edge.clone(), self.object.clone());
        let message = call.and_then(|call| {
            serde_json::to_string(&Envelope {
                request_id: edge.request_id.to_string(),
                author: (*edge.author).clone(),
                admit: self.admit.clone(),
                to_customer: object.class == Class::Customer,
                call,
            })
        });
        Box::pin(exchange(edge, object, call_name, message))
    }
}

async fn exchange(
    edge: Edge,
    object: ObjectName,
    call_name: &'static str,
    message: serde_json::Result<String>,
) -> Result<Box<RawValue>> {
    let answer = edge.host.call_object(&object, call_name, message.map_err(Error::internal)?).await;
    // A deploy or an overload can fail a call. The call may have run, so only its caller can decide to
    // repeat it.
    let answer = answer.map_err(|error| {
        edge.log().failure("object_unavailable", &error, json!({"call": call_name}));
        Code::TemporarilyUnavailable.because("storage did not answer; try again").retry_after(1)
    })?;
    serde_json::from_str(&answer).map_err(|_| unreadable(call_name))?
}

impl Edge {
    /// Only Cloudflare's network has jurisdictions. A local workerd throws if it is asked for one.
    pub fn jurisdiction(&self) -> Option<Jurisdiction> {
        let config = &self.company.config;
        let is_local =
            config.development.allow_loopback || self.host.hosting() != Hosting::Cloudflare;
        config.jurisdiction.filter(|_| !is_local)
    }

    fn remote<C>(&self, class: Class, name: String) -> Remote<C> {
        self.remote_object(ObjectName { class, name, jurisdiction: self.jurisdiction() })
    }

    fn guard_outside_jurisdiction(&self, name: String) -> Remote<class::Guard> {
        self.remote_object(ObjectName { class: Class::Guard, name, jurisdiction: None })
    }

    pub fn guards_outside_jurisdiction(&self) -> impl Iterator<Item = Remote<class::Guard>> {
        let base64url = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['-', '_']);
        base64url.map(|shard| self.guard_outside_jurisdiction(shard.into()))
    }

    fn remote_object<C>(&self, object: ObjectName) -> Remote<C> {
        Remote { edge: self.clone(), object, admit: None, class: PhantomData }
    }

    pub fn customer(&self, address: &Address) -> Remote<class::Customer> {
        self.remote(Class::Customer, address.as_str().into())
    }

    pub fn controls_object(&self) -> Remote<class::Controls> {
        self.remote(Class::Customer, self.company.secrets.sealer.controls_address().as_str().into())
    }

    pub fn batches(&self) -> Remote<class::Batches> {
        self.remote(Class::Customer, self.company.secrets.sealer.batches_address().as_str().into())
    }

    pub fn index_shard(&self, number: u32) -> Remote<class::Index> {
        self.remote(Class::Guard, format!("index {number}"))
    }

    /// Asks every shard of the index, side by side.
    pub async fn ask_index<T: ServedBy<class::Index>>(&self, call: &T) -> Result<Vec<T::Output>> {
        let shards = 0..self.company.config.index.shards;
        try_join_all(shards.map(|number| self.index_shard(number).ask(call))).await
    }

    pub fn party(&self, address: &Address) -> Remote<class::Party> {
        self.remote(Class::Party, address.as_str().into())
    }

    pub fn consent(&self, name: String) -> Remote<class::Consent> {
        self.remote(Class::Consent, name)
    }

    /// The first character of a random or hashed key picks one of 64 shards.
    pub fn guard(&self, key: &str) -> Remote<class::Guard> {
        self.remote(Class::Guard, key.chars().take(1).collect())
    }

    /// The object that records the identity. Its name differs from every shard's, and does not depend
    /// on the sealing key. It holds nothing about any person.
    pub fn identity_guard(&self) -> Remote<class::Guard> {
        self.guard_outside_jurisdiction("identity".into())
    }

    pub fn client_guard(&self, client_id: &str) -> Remote<class::Guard> {
        self.guard(&client_cache::key(&self.company, client_id))
    }

    /// Asks the object that knows whether the grant's tokens still hold.
    pub fn ask_home_of<T>(&self, grant: &Grant, call: &T) -> Pending<'static, T::Output>
    where
        T: ServedBy<class::Customer> + ServedBy<class::Guard>,
    {
        match grant.customer() {
            Some(address) => self.customer(address).ask(call),
            None => self.guard(grant.name()).ask(call),
        }
    }

    /// Spends a single-use value. Gives false if it was spent before.
    pub fn spend(&self, once: &Spend) -> Pending<'static, bool> {
        self.guard(&once.key).ask(once)
    }

    pub fn is_spent(&self, once: &Spend) -> Pending<'static, bool> {
        self.guard(&once.key).ask(&IsSpent(once.key.clone()))
    }

    pub fn count(&self, counter: &Count) -> Pending<'static, ()> {
        self.guard(&counter.key).ask(counter)
    }

    /// Charges a counter that all of one agent's users share, by spreading it over several objects.
    pub async fn count_spread(&self, counter: Count) -> Result<()> {
        self.count(&counter.spread(&self.company, self.random_u64()?)).await
    }

    pub fn refund(&self, counter: Count) -> Pending<'static, ()> {
        self.guard(&counter.key).ask(&Refund(counter))
    }
}
