//! What the `vxp` command asks of this build, so that it judges by the Worker's own rules.

use std::collections::BTreeMap;

use vxp_relationship::config::Secrets;
use vxp_relationship::jose::PrivateKey;
use vxp_relationship::json::parse_own;
use wasm_bindgen::prelude::*;

use crate::deployment::parse_config;

/// Throws, naming the field, if the configuration has a mistake or a development setting.
#[wasm_bindgen(js_name = checkProductionConfig)]
pub fn check_production_config(config: &str) -> Result<(), JsError> {
    let checked = parse_config(config).and_then(|config| config.require_production());
    checked.map_err(|cause| JsError::new(&cause))
}

/// What works but departs from the draft. A configuration with a mistake has no warnings.
#[wasm_bindgen(js_name = configWarnings)]
pub fn config_warnings(config: &str) -> Vec<String> {
    parse_config(config).map(|config| config.warnings()).unwrap_or_default()
}

/// `variables` is a JSON object of strings. Throws, naming the secrets at fault.
#[wasm_bindgen(js_name = checkSecrets)]
pub fn check_secrets(variables: &str) -> Result<(), JsError> {
    let variables: BTreeMap<String, String> = parse_own(variables.as_bytes())?;
    let secrets = Secrets::read(|name| variables.get(name).cloned());
    secrets.map(drop).map_err(|cause| JsError::new(&cause))
}

/// The `kid` that a JWK is published under.
#[wasm_bindgen(js_name = keyId)]
pub fn key_id(jwk: &str) -> Option<String> {
    Some(PrivateKey::public_part(&parse_own(jwk.as_bytes()).ok()?)?.thumbprint())
}
