//! The device code, which an agent polls with (RFC 8628).

use serde::{Deserialize, Serialize};

use super::Profile;
use crate::clock::{Instant, MINUTE};
use crate::company::Company;
use crate::error::{Code, Result};

pub const LIFETIME_SECONDS: u64 = 10 * MINUTE;
pub const INTERVAL_SECONDS: u64 = 5;
pub(crate) const PREFIX: &str = "vdc_";

#[derive(Serialize, Deserialize)]
pub struct DeviceCode {
    /// The name of the request's Consent object.
    pub consent: String,
    pub(crate) client_id: String,
    /// When the request was made. It also tells this request from a later one that draws the same user
    /// code.
    pub created_at: Instant,
    pub profile: Profile,
}

impl DeviceCode {
    pub fn open(company: &Company, text: &str, client_id: &str) -> Result<Self> {
        let code = company.secrets.sealer.open::<Self>(PREFIX, text);
        code.filter(|code| code.client_id == client_id).ok_or_else(|| {
            Code::InvalidGrant.because("the device code is not one of this client's")
        })
    }
}

pub use crate::released::oauth_device::*;
