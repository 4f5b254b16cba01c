//! Who checks a signature in this build.

use js_sys::Array;
use vxp_relationship::jose::{Algorithm, Portable, PublicKey, Verifier};
use vxp_webcrypto::WebCrypto;
use wasm_bindgen::JsValue;

pub enum Backend {
    /// WebCrypto where there is one.
    Best,
    /// Starts each check on WebCrypto's thread, lists its promise, and goes on as if it had passed.
    /// Whatever follows from that counts only once all of the list is `true`.
    Provisional(Array),
}

impl Verifier for Backend {
    async fn verify(&self, alg: Algorithm, key: &PublicKey, text: &[u8], signature: &[u8]) -> bool {
        match self {
            Self::Provisional(checks) => {
                let started = WebCrypto::start_verifying(alg, key, text, signature);
                checks.push(&started.map_or(JsValue::FALSE, JsValue::from));
                true
            }
            Self::Best if WebCrypto::is_available() => {
                WebCrypto.verify(alg, key, text, signature).await
            }
            Self::Best => Portable.verify(alg, key, text, signature).await,
        }
    }
}
