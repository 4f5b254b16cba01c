//! From a domain to the places where the agent may send its credentials and its person.

use serde::Deserialize;
use serde_json::{Value, json};

use super::message::cleaned;
use super::{Refusal, Rule, list, require, text};
use crate::verify::{Anchor, Documents, Metadata, ParsedUrl, Unanchored};

const POPPY_JSON: &str = "/.well-known/poppy.json";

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
        let search = Search::new(&self.domain, &self.origin, self.material)?;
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

/// Checks where `poppy.json` redirects to (Poppy 1.0 §3). Gives the domain that a document at `url`
/// speaks for, or null if that is not the well-known path.
#[doc(hidden)]
#[derive(Deserialize)]
pub struct FollowRedirect {
    domain: String,
    origin: String,
    url: String,
}

impl Rule for FollowRedirect {
    fn apply(self) -> Result<Value, Refusal> {
        let search = Search::new(&self.domain, &self.origin, Value::Null)?;
        let address = search.reachable("its redirect", self.url.split('?').next());
        let address = ParsedUrl::parse(address.map_err(not_found)?);
        let is_well_known =
            |it: &ParsedUrl| self.url == format!("{}://{}{POPPY_JSON}", it.scheme, it.authority);
        Ok(json!(address.filter(is_well_known).map(|it| it.authority)))
    }
}

fn not_found(refused: Unanchored) -> Refusal {
    Refusal::new(502, "company_not_found", refused.cause())
}

struct Search {
    domain: String,
    /// Whether the agent is on loopback. An agent that is itself on loopback is under development, and
    /// may talk to companies there.
    is_local: bool,
    documents: Documents,
}

/// The document that a domain serves, with the issuer and the endpoint that it names.
type Discovered = (Value, Metadata, String);

impl Search {
    fn new(typed: &str, origin: &str, material: Value) -> Result<Self, Refusal> {
        let Some(Anchor::Domain(domain)) = Anchor::domain(typed) else {
            let cause = format!("\"{typed}\" is not a domain like shop.example");
            return Err(Refusal::new(400, "invalid_request", cause));
        };
        let is_local = ParsedUrl::parse(origin).is_some_and(|it| it.is_loopback());
        Ok(Self { domain, is_local, documents: Documents::live(material) })
    }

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
        let details = list(&metadata, "/vxp_relationship/actions").iter();
        Ok(json!({
            "name": cleaned(&text(&document, "/organization/name").unwrap_or(&self.domain).into()),
            "domain": self.domain,
            "issuer": issuer,
            "endpoint": self.reachable("its endpoint", Some(&endpoint))?.trim_end_matches('/'),
            "actions": actions,
            "action_details": details.filter_map(action_details).collect::<Vec<_>>(),
            "status_hints": metadata.pointer("/vxp_relationship/status_hints") == Some(&Value::Bool(true)),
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
        let url = format!("{site}{POPPY_JSON}");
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

        if document.pointer("/auth/disabled") == Some(&Value::Bool(true)) {
            return Err(refuse("offers no sign-in"));
        }
        let issuer = match text(&document, "/auth/issuer") {
            Some(issuer) => issuer.to_owned(),
            None => self.only_issuer()?,
        };
        let issuer = self.reachable("auth.issuer", Some(&issuer))?;
        let metadata = Anchor::issuer(issuer).metadata(&self.documents)?;
        // Without this, any site could have people sign in to another company for it.
        if !list(&metadata.document, "/protected_resources").iter().any(|it| *it == site) {
            return Err(refuse("names an issuer that lacks it in protected_resources"));
        }
        Ok((document, metadata, endpoint))
    }

    /// Without `auth.issuer`, the domain must list exactly one authorization server (Poppy 1.0 §3.2).
    fn only_issuer(&self) -> Result<String, Unanchored> {
        let site = self.site();
        let url = format!("{site}/.well-known/oauth-protected-resource");
        let document = self.documents.json(&url)?;
        match list(&document, "/authorization_servers") {
            [Value::String(issuer)] if text(&document, "/resource") == Some(&site) => {
                Ok(issuer.clone())
            }
            _ => Err(Unanchored::Refused(format!("{url} does not name one issuer for {site}"))),
        }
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

/// What discovery says of one action, or `None` if it lacks a member that callers rely on.
fn action_details(action: &Value) -> Option<Value> {
    let wording = action
        .get("wording")
        .filter(|it| it.as_object().is_some_and(|all| all.values().all(Value::is_string)))?;
    Some(cleaned(&json!({
        "id": text(action, "/id")?,
        "kind": text(action, "/kind")?,
        "wording": wording,
        "open_options": action.get("open_options") == Some(&Value::Bool(true)),
    })))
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
