//! Every fetch that we make: no redirect followed, bounded in time and in bytes.

use vxp_relationship::url_guard::GuardedUrl;

use crate::deployment::Edge;
use crate::host::{Fetch, Fetched, Hosting, NoAnswer};

// The bindings that `vxp serve` adds.
const JOURNAL: &str = "VXP_JOURNAL";
const BACKEND_NETWORK: &str = "VXP_BACKEND_NETWORK";

pub enum Destination<'a> {
    /// An agent's URL, which must have passed the URL guard.
    Agent(&'a GuardedUrl),
    Backend,
    Journal,
}

pub struct Outbound<'a> {
    pub to: Destination<'a>,
    pub headers: &'a [(&'static str, String)],
    /// JSON to post. `None` makes it a GET.
    pub body: Option<&'a str>,
    pub timeout_seconds: u64,
    pub max_answer_bytes: usize,
}

impl Outbound<'_> {
    pub async fn send(self, edge: &Edge) -> Result<Fetched, NoAnswer> {
        let Self { to, body, timeout_seconds, max_answer_bytes, .. } = self;
        let (method, json_header) = match body {
            Some(_) => ("POST", "content-type"),
            None => ("GET", "accept"),
        };
        let mut headers =
            vec![(json_header, "application/json"), ("user-agent", "vxp-relationship")];
        headers.extend(self.headers.iter().map(|(name, value)| (*name, value.as_str())));
        let backend = &edge.company.config.backend;
        let (url, binding) = match to {
            Destination::Agent(url) => (url.url().as_str(), None),
            Destination::Backend => {
                let network =
                    (edge.host.hosting() == Hosting::OwnServer).then_some(BACKEND_NETWORK);
                (backend.url.as_str(), backend.binding.as_deref().or(network))
            }
            Destination::Journal => ("http://journal/", Some(JOURNAL)),
        };
        let fetch =
            Fetch { url, binding, method, headers, body, timeout_seconds, max_answer_bytes };
        edge.host.fetch(fetch).await
    }
}

impl Fetched {
    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}
