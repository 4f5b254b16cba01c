//! The Worker's own rules for its configuration and secrets, as the `vxp` command applies them.

use std::collections::BTreeMap;

use serde_wasm_bindgen::from_value;
use vxp_relationship::config::{Secrets, translation};
use vxp_relationship::jose::PrivateKey;
use vxp_webcrypto::intl::parse_config;
use wasm_bindgen::prelude::*;

/// Throws, naming the field, if the configuration has a mistake.
#[wasm_bindgen(js_name = checkConfig)]
pub fn check_config(config: &str) -> Result<(), JsError> {
    parse_config(config).map(drop).map_err(|cause| JsError::new(&cause))
}

/// Throws, naming the field, if the configuration has a mistake or a development setting.
#[wasm_bindgen(js_name = checkProductionConfig)]
pub fn check_production_config(config: &str) -> Result<(), JsError> {
    let checked = parse_config(config).and_then(|config| config.require_production());
    checked.map_err(|cause| JsError::new(&cause))
}

/// Lists the settings that work but depart from the draft. A configuration with a mistake has no
/// warnings.
#[wasm_bindgen(js_name = configWarnings)]
pub fn config_warnings(config: &str) -> Vec<String> {
    parse_config(config).map(|config| config.warnings()).unwrap_or_default()
}

/// `variables` is an object of strings. Throws, naming the secrets at fault.
#[wasm_bindgen(js_name = checkSecrets)]
pub fn check_secrets(variables: JsValue) -> Result<(), JsError> {
    let variables: BTreeMap<String, String> = from_value(variables)?;
    let secrets = Secrets::read(|name| variables.get(name).cloned());
    secrets.map(drop).map_err(|cause| JsError::new(&cause))
}

/// The `kid` that a JWK is published under.
#[wasm_bindgen(js_name = keyId)]
pub fn key_id(jwk: JsValue) -> Option<String> {
    Some(PrivateKey::public_part(&from_value(jwk).ok()?)?.thumbprint())
}

/// The texts of a language as JSON, or only those that it lacks. `plurals` are its CLDR categories.
#[wasm_bindgen]
pub fn catalog(
    config: &str,
    locale: &str,
    plurals: Vec<String>,
    only_missing: bool,
) -> Result<String, JsError> {
    let config = parse_config(config).map_err(|cause| JsError::new(&cause))?;
    let catalog = translation::catalog(&config, locale, &plurals, only_missing);
    Ok(serde_json::to_string(&catalog)?)
}
