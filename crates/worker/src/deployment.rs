//! What every request and object starts from: the company, its bindings and its signing keys.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::JsString;
use serde_json::json;
use vxp_relationship::company::Company;
use vxp_relationship::config::{Config, Secrets, SigningKeys};
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::jose::{Jws, Unsigned};
use vxp_webcrypto::WebCrypto;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

use crate::log::Log;
use crate::platform::{Env, Lifetime, thrown};
use crate::{intl, objects};

thread_local! {
    /// An isolate can outlive a change of secrets, so the company is kept with the `env` it was read from.
    static COMPANY: RefCell<Option<(JsValue, Rc<Company>)>> = const { RefCell::new(None) };
}

pub fn parse_config(text: &str) -> Result<Config, String> {
    let config = Config::parse(text).and_then(|config| intl::check(&config).map(|()| config));
    config.map_err(|cause| format!("Invalid vxp-relationship configuration: {cause}"))
}

fn read_company(config: &JsString, env: &Env) -> Result<Company, String> {
    let config = parse_config(&String::from(config))?;
    let bindings = objects::BINDINGS.into_iter().chain(config.backend.binding.as_deref());
    let missing: Vec<&str> = bindings.filter(|name| env.binding(name).is_undefined()).collect();
    if !missing.is_empty() {
        return Err(format!("missing bindings: {}", missing.join(", ")));
    }
    Ok(Company { secrets: Secrets::read(|name| env.binding(name).as_string())?, config })
}

fn company(config: &JsString, env: &Env, log: Log) -> Result<Rc<Company>> {
    let source: &JsValue = env.as_ref();
    if let Some((_, company)) =
        COMPANY.with_borrow(|cached| cached.clone().filter(|(env, _)| env == source))
    {
        return Ok(company);
    }
    let company = Rc::new(read_company(config, env).map_err(|cause| {
        log.error("misconfigured", json!({"cause": cause}));
        Code::TemporarilyUnavailable.because(format!("this deployment is not set up: {cause}"))
    })?);
    COMPANY.set(Some((source.clone(), Rc::clone(&company))));
    Ok(company)
}

#[derive(Clone)]
pub struct Edge {
    pub company: Rc<Company>,
    pub env: Env,
    /// It follows the request into the objects that it calls.
    pub request_id: String,
    lifetime: Lifetime,
}

impl Edge {
    pub fn new(
        config: &JsString,
        env: Env,
        lifetime: Lifetime,
        request_id: String,
    ) -> Result<Self> {
        let company = company(config, &env, Log { request_id: Some(&request_id) })?;
        Ok(Self { company, env, request_id, lifetime })
    }

    pub fn log(&self) -> Log<'_> {
        Log { request_id: Some(&self.request_id) }
    }

    /// Goes on after the answer has been sent. A failure is logged.
    pub fn in_background(&self, work: impl Future<Output = Result<()>> + 'static) -> Result<()> {
        let edge = self.clone();
        let promise = future_to_promise(async move {
            if let Err(error) = work.await {
                edge.log().failure("background_work_failed", &error, json!({}));
            }
            Ok(JsValue::UNDEFINED)
        });
        self.lifetime.wait_until(&promise).map_err(thrown)
    }

    /// With the relationship key (R5).
    pub async fn sign(&self, message: &Unsigned) -> Result<Jws> {
        sign_with(&self.company.secrets.relationship_keys, message).await
    }
}

pub async fn sign_with(keys: &SigningKeys, message: &Unsigned) -> Result<Jws> {
    let signed = message.sign(&WebCrypto, &keys.current).await;
    signed.ok_or_else(|| Error::internal("a signing key is not a valid P-256 key"))
}
