//! From a domain to the places where the agent may send its credentials and its person.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, Rule, list, require, text};
use crate::verify::{Anchor, Documents, Metadata, ParsedUrl, Unanchored};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Inbox,
    Poppy,
}

/// Gives `{missing: URL}` until `material` has every document, and then `{company}`.
#[derive(Deserialize)]
pub struct Discover {
    domain: String,
    via: Via,
    /// The agent's own origin.
    origin: String,
    material: Value,
}

impl Rule for Discover {
    fn apply(self) -> Result<Value, Refusal> {
        let not_a_domain = || {
            let cause = format!("\"{}\" is not a domain like shop.example", self.domain);
            Refusal::new(400, "invalid_request", cause)
        };
        let Some(Anchor::Domain(domain)) = Anchor::domain(&self.domain) else {
            return Err(not_a_domain());
        };
        let search = Search {
            domain,
            is_local: ParsedUrl::parse(&self.origin).is_some_and(|it| it.is_loopback()),
            documents: Documents::live(self.material),
        };
        match search.company(self.via) {
            Ok(company) => Ok(json!({"company": company})),
            Err(Unanchored::Missing(url)) => {
                search.reachable("the address", Some(&url)).map_err(not_found)?;
                Ok(json!({"missing": url}))
            }
            Err(refused) => Err(not_found(refused)),
        }
    }
}

fn not_found(refused: Unanchored) -> Refusal {
    Refusal::new(502, "company_not_found", refused.cause())
}

struct Search {
    domain: String,
    /// Whether the agent is on loopback. an agent that is itself on loopback is under development, and
    /// may talk to companies there.
    is_local: bool,
    documents: Documents,
}

/// The document that a domain serves, with the issuer and the endpoint that it names.
type Discovered = (Value, Metadata, String);

impl Search {
    fn company(&self, via: Via) -> Result<Value, Unanchored> {
        let (document, Metadata { issuer, document: metadata }, endpoint) = match via {
            Via::Inbox => self.native()?,
            Via::Poppy => self.poppy()?,
        };
        let url = |name: &str| self.reachable(name, metadata.get(name).and_then(Value::as_str));
        let revocation = metadata.get("revocation_endpoint").map(|_| url("revocation_endpoint"));
        let actions = list(&metadata, "/vxp_relationship/company_initiated_actions");
        let actions: Vec<&str> = actions.iter().filter_map(Value::as_str).collect();
        if actions.is_empty() {
            return Err(Unanchored::Refused(format!("{issuer} offers no VXP relationship")));
        }
        Ok(json!({
            "name": text(&document, "/organization/name").unwrap_or(&self.domain),
            "domain": self.domain,
            "issuer": issuer,
            "endpoint": self.reachable("its endpoint", Some(&endpoint))?.trim_end_matches('/'),
            "actions": actions,
            "oauth": {
                "token_endpoint": url("token_endpoint")?,
                "device_authorization_endpoint": url("device_authorization_endpoint")?,
                "revocation_endpoint": revocation.transpose()?,
                "dpop": via == Via::Inbox
                    || !list(&metadata, "/dpop_signing_alg_values_supported").is_empty(),
            },
        }))
    }

    fn native(&self) -> Result<Discovered, Unanchored> {
        let metadata = Anchor::Domain(self.domain.clone()).metadata(&self.documents)?;
        let document = self.documents.json(&format!("{}/.well-known/vxp.json", self.site()))?;
        let endpoint = text(&document, "/endpoint").unwrap_or_default().to_owned();
        Ok((document, metadata, endpoint))
    }

    /// Finds the company's Poppy endpoint (Poppy 1.0 §3).
    fn poppy(&self) -> Result<Discovered, Unanchored> {
        let site = self.site();
        let url = format!("{site}/.well-known/poppy.json");
        let document = self.documents.json(&url)?;
        let refuse = |cause: &str| Unanchored::Refused(format!("{url} {cause}"));
        if !text(&document, "/protocol_version").is_some_and(|it| it.starts_with("1.")) {
            return Err(refuse("is not for Poppy 1"));
        }
        let stated = text(&document, "/organization/domain").unwrap_or_default();
        if !stated.eq_ignore_ascii_case(&self.domain) {
            return Err(refuse("has another organization.domain"));
        }
        let protocols = list(&document, "/agent/protocols");
        let protocol = protocols.iter().find(|it| text(it, "/type") == Some("poppy"));
        let endpoint = protocol.and_then(|it| text(it, "/endpoint"));
        let endpoint = endpoint.ok_or_else(|| refuse("offers no conversation"))?.to_owned();

        let issuer = self.reachable("auth.issuer", text(&document, "/auth/issuer"))?;
        let metadata = Anchor::issuer(issuer).metadata(&self.documents)?;
        // Without this, any site could have people sign in to another company for it.
        if !list(&metadata.document, "/protected_resources").iter().any(|it| *it == site) {
            return Err(refuse("names an issuer that lacks it in protected_resources"));
        }
        Ok((document, metadata, endpoint))
    }

    fn site(&self) -> String {
        let secure = format!("https://{}", self.domain);
        let on_loopback = ParsedUrl::parse(&secure).is_some_and(|site| site.is_loopback());
        if on_loopback { format!("http://{}", self.domain) } else { secure }
    }

    /// Refuses a private URL. A person types the domain and its documents name the other URLs, so none
    /// may lead into the agent's own network.
    fn reachable<'a>(&self, name: &str, url: Option<&'a str>) -> Result<&'a str, Unanchored> {
        let may_stay_local =
            self.is_local && ParsedUrl::parse(&self.site()).is_some_and(|it| it.is_loopback());
        let is_safe = |it: ParsedUrl| {
            (it.scheme == "https" && it.has_domain_name()) || (may_stay_local && it.is_loopback())
        };
        url.filter(|url| ParsedUrl::parse(url).is_some_and(is_safe)).ok_or_else(|| {
            let domain = &self.domain;
            Unanchored::Refused(format!("{domain}: {name} is not https with a public host name"))
        })
    }
}

/// A page that the person is about to be sent to must be the company's own.
#[derive(Deserialize)]
pub struct CheckPage {
    url: String,
    via: Via,
    issuer: String,
    domain: String,
}

impl Rule for CheckPage {
    fn apply(self) -> Result<Value, Refusal> {
        let page = self.url.split(['?', '#']).next().and_then(ParsedUrl::parse);
        let is_own = page.zip(ParsedUrl::parse(&self.issuer)).is_some_and(|(page, issuer)| {
            // Poppy 1.0 §4 also allows the domain, and subdomains of either.
            let is_within = |parent: &str| {
                let host = page.authority.to_ascii_lowercase();
                let rest = host.strip_suffix(&parent.to_ascii_lowercase());
                rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            page.scheme == issuer.scheme
                && match self.via {
                    Via::Inbox => page.has_authority(issuer.authority),
                    Via::Poppy => is_within(issuer.authority) || is_within(&self.domain),
                }
        });
        require(is_own, 502, "page_outside_company", "the page to open is not the company's own")?;
        Ok(Value::Null)
    }
}
