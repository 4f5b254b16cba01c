//! The parameters that every list takes: a page, and a span of time.

use serde::{Deserialize, Serialize};

use super::PageRequest;
use crate::clock::Instant;
use crate::error::{Code, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Window {
    pub limit: usize,
    pub cursor: Option<String>,
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

impl Window {
    pub fn parse<'a>(parameter: impl Fn(&str) -> Option<&'a str>) -> Result<Self> {
        let time = |name| parameter(name).map(|text| Self::parse_time(name, text)).transpose();
        Ok(Self {
            limit: PageRequest::parse(parameter("limit"), None)?.limit(),
            cursor: parameter("cursor").map(str::to_owned),
            since: time("since")?,
            until: time("until")?,
        })
    }

    pub fn parse_time(name: &str, text: &str) -> Result<Instant> {
        Instant::parse_rfc3339(text).ok_or_else(|| {
            Code::InvalidRequest.because(format!(
                "{name}: must be a time such as 2027-01-31T08:00:00Z; in a URL, write + as %2B"
            ))
        })
    }

    /// The page, for a list that one object holds.
    pub fn page(&self) -> Result<PageRequest> {
        PageRequest::parse(Some(&self.limit.to_string()), self.cursor.as_deref())
    }

    /// `since` is inside the window, and `until` is not.
    pub fn contains(&self, at: Instant) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at < until)
    }
}
