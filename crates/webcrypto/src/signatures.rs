//! The core's signature back end on WebCrypto. Importing a key costs more than using it, so imported
//! keys are kept.

use std::cell::RefCell;

use js_sys::{Array, Object, Promise, Uint8Array};
use serde::Serialize;
use vxp_relationship::jose::{Algorithm, PrivateKey, PublicKey, Signer, Verifier};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Crypto, CryptoKey, SubtleCrypto};

use crate::to_js;

/// DPoP keys are the caller's choice, so the cache starts again at this size.
const MAX_CACHED_KEYS: usize = 512;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = crypto)]
    static CRYPTO: Crypto;
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Usage {
    Sign,
    Verify,
}

/// Identifies a cached key. A private key is identified by its public part.
#[derive(PartialEq)]
struct KeyName {
    algorithm: Algorithm,
    usage: Usage,
    public: PublicKey,
}

#[derive(Clone)]
struct ImportedKey {
    key: CryptoKey,
    parameters: Object,
}

thread_local! {
    static SUBTLE: SubtleCrypto = CRYPTO.with(Crypto::subtle);
    /// A list, because a map's code would add to the browser's download.
    static KEYS: RefCell<Vec<(KeyName, ImportedKey)>> = RefCell::default();
}

pub struct WebCrypto;

impl WebCrypto {
    /// Pages that are not served securely have no `crypto.subtle`.
    pub fn is_available() -> bool {
        SUBTLE.with(|subtle| !subtle.is_undefined())
    }
}

/// WebCrypto's algorithm parameters. One dictionary serves both to import a key and to use it.
#[derive(Serialize)]
#[serde(tag = "name", rename_all_fields = "camelCase")]
enum Parameters {
    #[serde(rename = "ECDSA")]
    Ecdsa { named_curve: &'static str, hash: &'static str },
    #[serde(rename = "RSASSA-PKCS1-v1_5")]
    RsaPkcs1 { hash: &'static str },
    #[serde(rename = "RSA-PSS")]
    RsaPss { hash: &'static str, salt_length: u32 },
}

fn parameters(algorithm: Algorithm) -> Parameters {
    match algorithm {
        Algorithm::Es256 => Parameters::Ecdsa { named_curve: "P-256", hash: "SHA-256" },
        Algorithm::Rs256 => Parameters::RsaPkcs1 { hash: "SHA-256" },
        Algorithm::Ps384 => Parameters::RsaPss { hash: "SHA-384", salt_length: 48 },
    }
}

async fn subtle(call: impl FnOnce(&SubtleCrypto) -> Result<Promise, JsValue>) -> Option<JsValue> {
    JsFuture::from(SUBTLE.with(call).ok()?).await.ok()
}

fn cached(name: &KeyName) -> Option<ImportedKey> {
    KEYS.with_borrow(|keys| keys.iter().find(|(it, _)| it == name).map(|(_, key)| key.clone()))
}

async fn import<Jwk: Serialize>(
    name: KeyName,
    jwk: impl FnOnce() -> Option<Jwk>,
) -> Option<ImportedKey> {
    if let Some(imported) = cached(&name) {
        return Some(imported);
    }
    let parameters: Object = to_js(&parameters(name.algorithm)).ok()?.unchecked_into();
    let jwk: Object = to_js(&jwk()?).ok()?.unchecked_into();
    let usages = Array::of1(&to_js(&name.usage).ok()?);
    let key =
        subtle(|subtle| subtle.import_key_with_object("jwk", &jwk, &parameters, false, &usages));
    let imported = ImportedKey { key: key.await?.unchecked_into(), parameters };
    KEYS.with_borrow_mut(|keys| {
        if keys.len() >= MAX_CACHED_KEYS {
            keys.clear();
        }
        keys.push((name, imported.clone()));
    });
    Some(imported)
}

impl Verifier for WebCrypto {
    async fn verify(
        &self,
        algorithm: Algorithm,
        key: &PublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        let name = KeyName { algorithm, usage: Usage::Verify, public: key.clone() };
        let Some(ImportedKey { key, parameters }) = import(name, || key.to_jwk()).await else {
            return false;
        };
        let verdict = subtle(|subtle| {
            subtle.verify_with_object_and_u8_array_and_u8_array(
                &parameters,
                &key,
                signature,
                message,
            )
        });
        verdict.await.and_then(|verdict| verdict.as_bool()) == Some(true)
    }
}

impl Signer for WebCrypto {
    async fn sign(&self, key: &PrivateKey, message: &[u8]) -> Option<Vec<u8>> {
        let public = key.public().clone();
        let name = KeyName { algorithm: Algorithm::Es256, usage: Usage::Sign, public };
        let ImportedKey { key, parameters } = import(name, || key.to_jwk()).await?;
        let signature =
            subtle(|subtle| subtle.sign_with_object_and_u8_array(&parameters, &key, message));
        Some(Uint8Array::new(&signature.await?).to_vec())
    }
}
