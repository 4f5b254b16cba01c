//! The parameters of a call to an OAuth endpoint.

use std::collections::BTreeMap;

use super::Profile;
use crate::config::{Config, path};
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

    /// The profile that the `resource` parameter selects (RFC 8707 §2), or `None` if there is no such
    /// parameter.
    pub fn resource(&self, config: &Config) -> Result<Option<Profile>> {
        let Some(resource) = self.get("resource") else { return Ok(None) };
        let endpoint = config.url(path::ENDPOINT);
        if resource == endpoint {
            return Ok(Some(Profile::Native));
        }
        let of_poppy = [config.poppy_resource(), config.url(path::CONVERSATIONS)];
        if config.poppy.enabled && of_poppy.iter().any(|served| served == resource) {
            return Ok(Some(Profile::Poppy));
        }
        Err(Code::InvalidTarget.because(format!("resource must be {endpoint}")))
    }

    pub fn require_resource_of(&self, config: &Config, profile: Profile) -> Result<()> {
        if self.resource(config)?.is_some_and(|named| named != profile) {
            return Err(Code::InvalidTarget.because("this grant is not for that resource"));
        }
        Ok(())
    }

    /// The profile of a device authorization request. It is Poppy unless the request is clearly VXP's.
    pub fn profile(&self, config: &Config) -> Result<Profile> {
        if !config.poppy.enabled || self.get("authorization_details").is_some() {
            self.require_resource_of(config, Profile::Native)?;
            return Ok(Profile::Native);
        }
        Ok(self.resource(config)?.unwrap_or(Profile::Poppy))
    }
}
