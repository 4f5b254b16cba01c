//! The proof verifier's border with JavaScript.

use js_sys::{Error, Promise};
use vxp_relationship::proof::ProofCheck;
use vxp_webcrypto::to_js;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::backend::Backend;
use crate::verify::{anchor, documents};

/// Gives a pair: the verdict on `material` as it is, and the URL of a document that it lacks or null.
#[wasm_bindgen(js_name = judgeProof)]
pub fn judge_proof(
    proof: String,
    issuer: Option<String>,
    domain: Option<String>,
    material: &str,
    saved: bool,
    client_id: Option<String>,
    operation: Option<String>,
) -> Result<Promise, Error> {
    let documents = documents(material, saved)?;
    // A caller that names no company gets a verdict here, not an exception.
    let anchor = match (issuer, domain) {
        (None, None) => documents.anchor(),
        (issuer, domain) => Some(anchor(issuer, domain, None)?),
    };
    Ok(future_to_promise(async move {
        let check = ProofCheck {
            backend: &Backend,
            anchor: anchor.as_ref(),
            documents: &documents,
            client_id: client_id.as_deref(),
            operation: operation.as_deref(),
        };
        Ok(match check.package(&proof).await {
            Ok(proven) => to_js(&(proven.verdict(), None::<&str>))?,
            Err(failure) => to_js(&(failure.verdict(), failure.missing_document()))?,
        })
    }))
}
