//! What every flow starts from: the company, the host, and what this isolate remembers.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::FutureExt;
use serde_json::json;
use vxp_relationship::clock::Instant;
use vxp_relationship::company::Company;
use vxp_relationship::config::SigningKeys;
use vxp_relationship::consent::words::Intl;
use vxp_relationship::context::Author;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::identity::Identity;
use vxp_relationship::jose::{
    Algorithm, Jws, PrivateKey, PublicKey, Signer, Unsigned, Verifier, base64url,
};
use vxp_relationship::oauth::approved_clients::ApprovedClients;

use crate::controls::ControlsCopy;
use crate::host::Host;
use crate::log::Log;

/// What the requests and objects of one isolate share. Losing it costs only look-ups. It holds plain
/// data, because the requests of a Worker may not share a promise.
pub struct Isolate {
    company: Rc<Company>,
    pub(crate) approved_clients: RefCell<ApprovedClients>,
    /// The stored identity as it was last read. A match lets a call pass; a mismatch is read again
    /// first.
    pub(crate) recorded_identity: RefCell<Option<Identity>>,
    /// Whether no data was found outside the jurisdiction.
    pub(crate) is_new_deployment: Cell<bool>,
    pub(crate) controls: RefCell<Option<ControlsCopy>>,
    /// By key id, when this isolate last reported the key's use.
    pub(crate) key_uses: RefCell<BTreeMap<String, Instant>>,
}

impl Isolate {
    pub fn new(company: Company) -> Rc<Self> {
        Rc::new(Self {
            company: Rc::new(company),
            approved_clients: RefCell::default(),
            recorded_identity: RefCell::default(),
            is_new_deployment: Cell::default(),
            controls: RefCell::default(),
            key_uses: RefCell::default(),
        })
    }
}

pub struct Deployment {
    pub host: Rc<dyn Host>,
    /// The error says which part of the configuration, the secrets or the bindings is at fault.
    pub isolate: Result<Rc<Isolate>, String>,
}

impl Deployment {
    pub(crate) fn edge(&self, request_id: &str) -> Result<Edge> {
        match &self.isolate {
            Ok(isolate) => Ok(Edge {
                company: Rc::clone(&isolate.company),
                host: Rc::clone(&self.host),
                isolate: Rc::clone(isolate),
                request_id: request_id.into(),
                author: Rc::default(),
            }),
            Err(cause) => {
                self.log(request_id).error("misconfigured", json!({"cause": cause}));
                let cause = format!("this deployment is not set up: {cause}");
                Err(Code::TemporarilyUnavailable.because(cause))
            }
        }
    }

    pub(crate) fn new_request_id(&self) -> String {
        random_text(self.host.as_ref()).unwrap_or_default()
    }

    pub(crate) fn log<'a>(&'a self, request_id: &'a str) -> Log<'a> {
        Log { host: self.host.as_ref(), request_id }
    }
}

fn random_text(host: &dyn Host) -> Result<String> {
    let mut bytes = [0; 16];
    host.fill_random(&mut bytes)?;
    Ok(base64url(bytes))
}

/// A deployment that is set up, as one request or one alarm uses it.
#[derive(Clone)]
pub struct Edge {
    pub company: Rc<Company>,
    pub host: Rc<dyn Host>,
    pub isolate: Rc<Isolate>,
    /// The request's id, which is passed on to the objects that it calls.
    pub request_id: Rc<str>,
    /// Who made the request. It is passed on too, for the audit trail.
    pub author: Rc<Author>,
}

impl Edge {
    pub fn acting_as(self, author: Author) -> Self {
        Self { author: Rc::new(author), ..self }
    }

    pub fn now(&self) -> Instant {
        self.host.now()
    }

    /// 128 random bits in base64url.
    pub fn random_text(&self) -> Result<String> {
        random_text(self.host.as_ref())
    }

    pub fn random_u64(&self) -> Result<u64> {
        let mut bytes = [0; 8];
        self.host.fill_random(&mut bytes)?;
        Ok(u64::from_be_bytes(bytes))
    }

    pub fn intl(&self) -> Box<dyn Intl> {
        self.host.intl(&self.company.config.company.time_zone)
    }

    pub fn log(&self) -> Log<'_> {
        Log { host: self.host.as_ref(), request_id: &self.request_id }
    }

    /// Runs `work` after the answer has been sent, and logs its failure.
    pub fn in_background(&self, work: impl Future<Output = Result<()>> + 'static) -> Result<()> {
        let edge = self.clone();
        let logged = async move {
            if let Err(error) = work.await {
                edge.log().failure("background_work_failed", &error, json!({}));
            }
        };
        self.host.spawn(logged.boxed_local())
    }

    /// Signs a message with the relationship key (R5).
    pub async fn sign(&self, message: &Unsigned) -> Result<Jws> {
        self.sign_with(&self.company.secrets.relationship_keys, message).await
    }

    pub async fn sign_with(&self, keys: &SigningKeys, message: &Unsigned) -> Result<Jws> {
        let signed = message.sign(self, &keys.current).await;
        signed.ok_or_else(|| Error::internal("a signing key is not a valid P-256 key"))
    }
}

impl Signer for Edge {
    async fn sign(&self, key: &PrivateKey, message: &[u8]) -> Option<Vec<u8>> {
        self.host.sign(key, message).await
    }
}

impl Verifier for Edge {
    async fn verify(
        &self,
        algorithm: Algorithm,
        key: &PublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        self.host.verify(algorithm, key, message, signature).await
    }
}
