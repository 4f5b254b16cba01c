//! The headers and the body of a send.

use percent_encoding::percent_decode_str;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::idempotency::require_key;
use vxp_relationship::outbox::initiate::Body;

use super::input::Input;
use crate::http::Request;

pub struct Sending {
    pub idempotency_key: String,
    pub respond_async: bool,
    pub body: Body,
}

impl Input for Sending {
    async fn read(request: &Request) -> Result<Self> {
        let bytes = request.body().await?;
        let headers = Headers::of(request);
        Ok(Self {
            respond_async: headers.prefers_async(),
            idempotency_key: headers.decoded_key()?,
            body: Body::parse(&bytes)?,
        })
    }
}

#[cfg(feature = "schema")]
impl super::description::DescribedInput for Sending {
    fn schemas() -> super::description::InputSchemas {
        super::description::InputSchemas {
            headers: Some(<Headers as schemars::JsonSchema>::json_schema),
            ..super::input::Body::<Body>::schemas()
        }
    }
}

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Headers {
    /// Up to 255 characters of ASCII or UTF-8. It is kept as long as what it made. A send's is scoped to its customer.
    #[cfg_attr(
        feature = "schema",
        schemars(rename = "Idempotency-Key", required, length(min = 1, max = 255))
    )]
    key: Option<String>,
    /// Says that the key is percent-encoded UTF-8. Its limit applies once decoded.
    #[cfg_attr(feature = "schema", schemars(rename = "Idempotency-Key-Encoding", extend("enum" = ["percent"])))]
    key_encoding: Option<String>,
    /// `respond-async` answers before the first delivery attempt.
    #[cfg_attr(feature = "schema", schemars(rename = "Prefer"))]
    prefer: Option<String>,
}

impl Headers {
    pub fn of(request: &Request) -> Self {
        Self {
            key: request.header("idempotency-key"),
            key_encoding: request.header("idempotency-key-encoding"),
            prefer: request.header("prefer"),
        }
    }

    pub fn decoded_key(self) -> Result<String> {
        let decode = |key: String| percent_decode_str(&key).decode_utf8_lossy().into_owned();
        match self.key_encoding.as_deref() {
            None => require_key(self.key),
            Some("percent") => require_key(self.key.map(decode)),
            Some(_) => {
                Err(Code::InvalidRequest.because("Idempotency-Key-Encoding: must be percent"))
            }
        }
    }

    /// Whether the caller sent `Prefer: respond-async` (RFC 7240 §4.1).
    fn prefers_async(&self) -> bool {
        let mut preferences = self.prefer.as_deref().unwrap_or_default().split([',', ';']);
        preferences.any(|it| it.trim().eq_ignore_ascii_case("respond-async"))
    }
}
