//! Reads the company from the Worker's configuration, secrets and bindings.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::JsString;
use vxp_relationship::company::Company;
use vxp_relationship::config::Secrets;
use vxp_service::host::Class;
use vxp_service::{Deployment, Isolate};
use vxp_webcrypto::intl::parse_config;
use wasm_bindgen::JsValue;

use crate::host::{Workerd, binding_of};
use crate::platform::{Env, Lifetime};

thread_local! {
    /// An isolate can outlive a change of secrets, so this is kept with the `env` that it was read from.
    static ISOLATE: RefCell<Option<(JsValue, Rc<Isolate>)>> = const { RefCell::new(None) };
}

pub fn deployment(config: &JsString, env: Env, lifetime: Lifetime) -> Deployment {
    Deployment { isolate: isolate(config, &env), host: Rc::new(Workerd { env, lifetime }) }
}

fn isolate(config: &JsString, env: &Env) -> Result<Rc<Isolate>, String> {
    let source: &JsValue = env.as_ref();
    if let Some((known, isolate)) = ISOLATE.with_borrow(Clone::clone)
        && known == *source
    {
        return Ok(isolate);
    }
    let isolate = Isolate::new(read_company(config, env)?);
    ISOLATE.set(Some((source.clone(), Rc::clone(&isolate))));
    Ok(isolate)
}

fn read_company(config: &JsString, env: &Env) -> Result<Company, String> {
    let config = parse_config(&String::from(config))?;
    let mut missing = Class::ALL.map(binding_of).to_vec();
    missing.extend(config.backend.binding.as_deref());
    missing.retain(|name| env.binding(name).is_undefined());
    if !missing.is_empty() {
        return Err(format!("missing bindings: {}", missing.join(", ")));
    }
    Ok(Company { secrets: Secrets::read(|name| env.binding(name).as_string())?, config })
}
