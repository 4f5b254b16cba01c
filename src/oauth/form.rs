//! The parameters of a call to an OAuth endpoint.

use std::collections::BTreeMap;

use crate::company::path;
use crate::config::Config;
use crate::error::{Code, Result};

pub struct Form(BTreeMap<String, String>);

impl Form {
    pub fn parse(media_type: &str, body: &[u8]) -> Result<Self> {
        if media_type != "application/x-www-form-urlencoded" {
            return Err(
                Code::InvalidRequest.because("the body must be application/x-www-form-urlencoded")
            );
        }
        let mut parameters = BTreeMap::new();
        // RFC 6749 §3.2: an empty parameter counts as absent, and none may be repeated.
        for (name, value) in
            url::form_urlencoded::parse(body).filter(|(_, value)| !value.is_empty())
        {
            if parameters.insert(name.to_string(), value.into_owned()).is_some() {
                return Err(Code::InvalidRequest.because(format!("{name} is repeated")));
            }
        }
        Ok(Self(parameters))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn require(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Code::InvalidRequest.because(format!("{name} is missing")))
    }

    /// RFC 8707 §2.
    pub fn check_resource(&self, config: &Config) -> Result<()> {
        let endpoint = config.url(path::ENDPOINT);
        match self.get("resource") {
            Some(resource) if resource != endpoint => {
                Err(Code::InvalidTarget.because(format!("resource must be {endpoint}")))
            }
            _ => Ok(()),
        }
    }
}
