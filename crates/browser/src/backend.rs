//! The back end that checks signatures in the browser build.

use vxp_relationship::jose::{Algorithm, Portable, PublicKey, Verifier};
use vxp_webcrypto::WebCrypto;

/// WebCrypto, or the Rust implementation on a page that has none.
pub struct Backend;

impl Verifier for Backend {
    async fn verify(&self, alg: Algorithm, key: &PublicKey, text: &[u8], signature: &[u8]) -> bool {
        if WebCrypto::is_available() {
            WebCrypto.verify(alg, key, text, signature).await
        } else {
            Portable.verify(alg, key, text, signature).await
        }
    }
}
