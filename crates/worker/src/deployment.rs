//! Reads the company from the Worker's configuration, secrets and bindings.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::JsString;
use vxp_relationship::company::Company;
use vxp_relationship::config::{Config, Secrets};
use vxp_service::host::Class;
use vxp_service::{Deployment, Isolate};
use wasm_bindgen::JsValue;

use crate::host::{Workerd, binding_of};
use crate::intl;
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

pub fn parse_config(text: &str) -> Result<Config, String> {
    let invalid = |cause| format!("Invalid vxp-relationship configuration: {cause}");
    let config = Config::parse(text).map_err(invalid)?;
    intl::check(&config).map_err(invalid)?;
    Ok(config)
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
