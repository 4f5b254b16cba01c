//! An agent's metadata document, and the key set at its `jwks_uri`.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use vxp_fuzz::{CLIENT, COMPANY, Example, jwk, lines};
use vxp_relationship::config::Config;
use vxp_relationship::jose::base64url;
use vxp_relationship::json::merged;
use vxp_relationship::oauth::client::{Client, DocumentError, Metadata, guard, read_document};

vxp_fuzz::start_from!(examples);

fuzz_target!(|input: &[u8]| COMPANY.with(|company| {
    let Ok(client) = read(&company.config, input) else { return };
    let stored = serde_json::to_string(&client).unwrap();
    assert!(client.keys.0.len() <= 20);
    assert!(client.name.as_ref().is_none_or(|name| name.chars().count() <= 200));
    assert_eq!(serde_json::from_str::<Client>(&stored).unwrap().keys, client.keys);
    for jwk in &client.keys.0 {
        serde_json::from_str::<serde_json::Value>(&jwk.key.to_json()).unwrap();
    }
    if let Ok(inbox) = client.inbox(&company.config) {
        let inbox = guard(&company.config, "inbox_uri", inbox).unwrap();
        assert!(inbox.url().as_str().starts_with("https://agent.example/"));
    }
}));

fn read(config: &Config, input: &[u8]) -> Result<Client, DocumentError> {
    let fetched = |body: &[u8]| read_document(200, "application/json", Ok(body.to_vec()));
    let [document, keys] = lines(input);
    let metadata = Metadata::read(CLIENT, fetched(document)?)?;
    let keys = match metadata.jwks_uri() {
        Some(url) => guard(config, "jwks_uri", url).and_then(|_| fetched(keys)).map(Some)?,
        None => None,
    };
    metadata.into_client(keys.as_ref())
}

fn examples() -> Vec<Example> {
    let document = json!({
        "client_id": CLIENT,
        "client_name": "Juniper",
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "extensions": {"vxpprotocol.org/relationship": {"inbox_uri": "https://agent.example:443/in"}},
    });
    let keys = json!({"keys": [jwk(), {"kty": "RSA", "n": base64url([255; 256]), "e": "AQAB"}]});
    vec![
        vec![merged(document.clone(), json!({"jwks": keys}))],
        vec![merged(document, json!({"jwks_uri": "https://keys.example/jwks"})), keys],
    ]
}
