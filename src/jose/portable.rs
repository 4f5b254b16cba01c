//! ES256 in Rust, for native programs and pages without WebCrypto.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use p256::ecdsa::signature::{Signer as _, Verifier as _};
use p256::ecdsa::{Signature, SigningKey, VerifyingKey};
use p256::elliptic_curve::point::AffineCoordinates as _;
use p256::{AffinePoint, FieldBytes};

use super::{Algorithm, PrivateKey, PublicKey, Signer, Verifier, base64url, from_base64url};

pub struct Portable;

impl Verifier for Portable {
    async fn verify(
        &self,
        algorithm: Algorithm,
        key: &PublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        algorithm == Algorithm::Es256 && verify_es256(key, message, signature).is_some()
    }
}

fn verify_es256(key: &PublicKey, message: &[u8], signature: &[u8]) -> Option<()> {
    let PublicKey::P256 { x, y } = key else { return None };
    let coordinate = |text| FieldBytes::try_from(from_base64url(text)?.as_slice()).ok();
    let point = AffinePoint::from_coordinates(&coordinate(x)?, &coordinate(y)?).into_option()?;
    let signature = Signature::from_slice(signature).ok()?;
    VerifyingKey::from_affine(point).ok()?.verify(message, &signature).ok()
}

impl Signer for Portable {
    async fn sign(&self, key: &PrivateKey, message: &[u8]) -> Option<Vec<u8>> {
        let key = SigningKey::from_slice(&from_base64url(&key.d)?).ok()?;
        let signature: Signature = key.try_sign(message).ok()?;
        Some(signature.to_bytes().to_vec())
    }
}

impl PrivateKey {
    /// The key with this scalar, which the caller draws at random.
    pub fn from_scalar(scalar: &[u8; 32]) -> Option<Self> {
        let point = SigningKey::from_slice(scalar).ok()?.verifying_key().to_sec1_point(false);
        let public = PublicKey::P256 { x: base64url(point.x()?), y: base64url(point.y()?) };
        Some(Self { d: base64url(scalar), public })
    }
}

/// The result of a future that never waits, such as any that awaits only [`Portable`].
pub fn ready<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}
