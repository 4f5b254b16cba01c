//! What the fuzz targets share. An input is lines of JSON, from which a target builds its messages.

mod mutate;
#[path = "../../../src/testing.rs"]
pub mod testing;

pub use mutate::{Example, mutate};
use vxp_relationship::clock::Instant;
use vxp_relationship::jose::{Algorithm, PublicKey, Verifier, base64url};
// The core's test company names its modules from the crate's root.
use vxp_relationship::*;

/// Makes `$examples` the inputs that a target starts from.
#[macro_export]
macro_rules! start_from {
    ($examples:expr) => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate((data, size, max_size, seed), $examples)
        });
    };
}

pub const CLIENT: &str = "https://agent.example/agent.json";

/// The time at which the examples are valid.
pub const NOW: Instant = Instant(1_800_000_000_000);

thread_local! {
    pub static COMPANY: company::Company = testing::company();
}

/// The company's relationship key as it is published, which also stands in for any other.
pub fn jwk() -> serde_json::Value {
    COMPANY.with(|company| company.secrets.relationship_keys.jwks()["keys"][0].take())
}

/// Believes every signature, so that inputs reach what is read after it.
pub struct Credulous;

impl Verifier for Credulous {
    async fn verify(&self, _: Algorithm, _: &PublicKey, _: &[u8], _: &[u8]) -> bool {
        true
    }
}

/// The first `N` lines. Those that are missing are empty.
pub fn lines<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut lines = input.split(|byte| *byte == b'\n');
    std::array::from_fn(|_| lines.next().unwrap_or_default())
}

pub fn compact_jws(header: &[u8], payload: &[u8]) -> String {
    format!("{}.{}.{}", base64url(header), base64url(payload), base64url([1; 64]))
}
