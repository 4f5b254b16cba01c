//! The service's [`Host`] on workerd.

use futures_util::future::LocalBoxFuture;
use vxp_relationship::clock::Instant;
use vxp_relationship::consent::words::Intl;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::jose::{Algorithm, PrivateKey, PublicKey, Signer, Verifier};
use vxp_service::host::{Class, Fetch, Fetched, Host, Hosting, NoAnswer, ObjectName};
use vxp_service::log::Level;
use vxp_webcrypto::WebCrypto;
use vxp_webcrypto::intl::JsIntl;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::console;

use crate::http;
use crate::platform::{Env, Lifetime, Namespace, thrown};

pub struct Workerd {
    pub env: Env,
    pub lifetime: Lifetime,
}

pub fn binding_of(class: Class) -> &'static str {
    match class {
        Class::Consent => "VXP_CONSENT",
        Class::Customer => "VXP_CUSTOMER",
        Class::Guard => "VXP_GUARD",
        Class::Party => "VXP_PARTY",
    }
}

impl Host for Workerd {
    fn hosting(&self) -> Hosting {
        match self.env.binding("VXP_HOSTING").as_string().as_deref() {
            Some("own_server") => Hosting::OwnServer,
            Some("restoring") => Hosting::Restoring,
            _ => Hosting::Cloudflare,
        }
    }

    fn now(&self) -> Instant {
        Instant(js_sys::Date::now() as u64)
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        getrandom::fill(bytes).map_err(Error::internal)
    }

    fn sign<'a>(
        &'a self,
        key: &'a PrivateKey,
        message: &'a [u8],
    ) -> LocalBoxFuture<'a, Option<Vec<u8>>> {
        Box::pin(WebCrypto.sign(key, message))
    }

    fn verify<'a>(
        &'a self,
        algorithm: Algorithm,
        key: &'a PublicKey,
        message: &'a [u8],
        signature: &'a [u8],
    ) -> LocalBoxFuture<'a, bool> {
        Box::pin(WebCrypto.verify(algorithm, key, message, signature))
    }

    fn fetch<'a>(&'a self, fetch: Fetch<'a>) -> LocalBoxFuture<'a, Result<Fetched, NoAnswer>> {
        let binding = fetch.binding.map(|name| self.env.binding(name));
        Box::pin(http::fetch(binding.unwrap_or_default(), fetch))
    }

    fn call_object<'a>(
        &'a self,
        object: &'a ObjectName,
        call_name: &'static str,
        message: String,
    ) -> LocalBoxFuture<'a, Result<String>> {
        Box::pin(async move {
            let mut namespace: Namespace =
                self.env.binding(binding_of(object.class)).unchecked_into();
            if let Some(jurisdiction) = object.jurisdiction {
                namespace = namespace.jurisdiction(jurisdiction.name()).map_err(thrown)?;
            }
            let stub = namespace.get_by_name(&object.name).map_err(thrown)?;
            let asked = stub.ask(call_name, &message).map_err(thrown)?;
            let answer = JsFuture::from(asked).await.map_err(thrown)?;
            Ok(answer.as_string().unwrap_or_default())
        })
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) -> Result<()> {
        let promise = future_to_promise(async move {
            work.await;
            Ok(JsValue::UNDEFINED)
        });
        self.lifetime.wait_until(&promise).map_err(thrown)
    }

    fn intl(&self, time_zone: &str) -> Box<dyn Intl> {
        Box::new(JsIntl { time_zone: time_zone.into() })
    }

    fn log(&self, level: Level, line: &str) {
        match level {
            Level::Warn => console::log_1(&line.into()),
            Level::Error => console::error_1(&line.into()),
        }
    }
}
