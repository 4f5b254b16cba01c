//! The core's signature back end on WebCrypto. Importing a key costs more than using it, so imported
//! keys are kept.

use std::cell::RefCell;

use js_sys::{Array, JSON, Object, Promise, Uint8Array};
use vxp_relationship::jose::{Algorithm, PrivateKey, PublicKey, Signer, Verifier};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Crypto, CryptoKey, SubtleCrypto};

/// DPoP keys are the caller's choice, so the cache starts again at this size.
const MAX_CACHED_KEYS: usize = 512;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = crypto)]
    static CRYPTO: Crypto;
}

/// An algorithm, and `"sign"` or `"verify"`.
type Purpose = (Algorithm, &'static str);

#[derive(Clone)]
struct ImportedKey {
    key: CryptoKey,
    parameters: Object,
}

thread_local! {
    static SUBTLE: SubtleCrypto = CRYPTO.with(Crypto::subtle);
    /// In order of purpose and key. A private key is listed under its public part.
    static KEYS: RefCell<Vec<(Purpose, PublicKey, ImportedKey)>> = RefCell::default();
}

pub struct WebCrypto;

impl WebCrypto {
    /// Pages that are not served securely have no `crypto.subtle`.
    pub fn is_available() -> bool {
        SUBTLE.with(|subtle| !subtle.is_undefined())
    }

    /// `None` until [`Verifier::verify`] has imported the key.
    pub fn start_verifying(
        algorithm: Algorithm,
        key: &PublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> Option<Promise> {
        cached((algorithm, "verify"), key)?.verify(message, signature)
    }
}

impl ImportedKey {
    fn verify(&self, message: &[u8], signature: &[u8]) -> Option<Promise> {
        let Self { key, parameters } = self;
        SUBTLE
            .with(|subtle| {
                subtle.verify_with_object_and_u8_array_and_u8_array(
                    parameters, key, signature, message,
                )
            })
            .ok()
    }
}

/// One dictionary serves both to import the key and to use it.
fn parameters(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Es256 => r#"{"name":"ECDSA","namedCurve":"P-256","hash":"SHA-256"}"#,
        Algorithm::Rs256 => r#"{"name":"RSASSA-PKCS1-v1_5","hash":"SHA-256"}"#,
        Algorithm::Ps384 => r#"{"name":"RSA-PSS","hash":"SHA-384","saltLength":48}"#,
    }
}

async fn subtle(call: impl FnOnce(&SubtleCrypto) -> Result<Promise, JsValue>) -> Option<JsValue> {
    JsFuture::from(SUBTLE.with(call).ok()?).await.ok()
}

fn find(
    keys: &[(Purpose, PublicKey, ImportedKey)],
    purpose: Purpose,
    public: &PublicKey,
) -> Result<usize, usize> {
    keys.binary_search_by(|entry| (entry.0, &entry.1).cmp(&(purpose, public)))
}

fn cached(purpose: Purpose, public: &PublicKey) -> Option<ImportedKey> {
    KEYS.with_borrow(|keys| Some(keys.get(find(keys, purpose, public).ok()?)?.2.clone()))
}

async fn import(
    purpose: Purpose,
    public: &PublicKey,
    jwk: impl FnOnce() -> String,
) -> Option<ImportedKey> {
    if let Some(imported) = cached(purpose, public) {
        return Some(imported);
    }
    let (algorithm, usage) = purpose;
    let parameters: Object = JSON::parse(parameters(algorithm)).ok()?.unchecked_into();
    let jwk: Object = JSON::parse(&jwk()).ok()?.unchecked_into();
    let usages = Array::of1(&usage.into());
    let key =
        subtle(|subtle| subtle.import_key_with_object("jwk", &jwk, &parameters, false, &usages));
    let imported = ImportedKey { key: key.await?.unchecked_into(), parameters };
    KEYS.with_borrow_mut(|keys| {
        if keys.len() >= MAX_CACHED_KEYS {
            keys.clear();
        }
        if let Err(place) = find(keys, purpose, public) {
            keys.insert(place, (purpose, public.clone(), imported.clone()));
        }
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
        let key = import((algorithm, "verify"), key, || key.to_json()).await;
        let Some(started) = key.and_then(|key| key.verify(message, signature)) else {
            return false;
        };
        JsFuture::from(started).await.is_ok_and(|valid| valid.as_bool() == Some(true))
    }
}

impl Signer for WebCrypto {
    async fn sign(&self, key: &PrivateKey, message: &[u8]) -> Option<Vec<u8>> {
        let ImportedKey { key, parameters } =
            import((Algorithm::Es256, "sign"), key.public(), || key.to_json()).await?;
        let signature =
            subtle(|subtle| subtle.sign_with_object_and_u8_array(&parameters, &key, message));
        Some(Uint8Array::new(&signature.await?).to_vec())
    }
}
