//! The person's decision, and the evidence of it that stays with the customer (O1).

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::meaning::{Meanings, meanings};
use super::pending::{Asked, require_pending};
use super::view::View;
use crate::clock::Instant;
use crate::company::{Company, require_customer_id};
use crate::config::{Capability, Config, Effect};
use crate::error::{Code, Error, Result, parse_body, require_small, require_text};
use crate::json::convert;
use crate::oauth::details::Details;
use crate::oauth::terms::{SomeLimits, Terms};
use crate::seal::Address;
use crate::store::{PageRequest, Record, Tx, UseCase};

const MAX_EVIDENCE_KILOBYTES: usize = 2;

/// A decision as the company's API and the hosted page hand it in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub customer_id: String,
    /// How the person was authenticated: `method`, and whatever else the company wants kept.
    pub evidence: Map<String, Value>,
    pub approved: bool,
    /// `false`, `true`, or a narrower `{actions, limits}`.
    #[serde(default)]
    pub relationship: Value,
    pub view_id: Option<String>,
}

/// A [`Submission`], and whether its relationship replaces the agent's earlier one.
#[doc(hidden)]
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    customer_id: String,
    evidence: Map<String, Value>,
    approved: bool,
    #[serde(default)]
    relationship: Value,
    view_id: Option<String>,
    #[serde(default)]
    pub replace: bool,
}

impl NewDecision {
    pub fn submission(self) -> Result<Submission> {
        let Self { customer_id, evidence, approved, relationship, view_id, .. } = self;
        Submission { customer_id, evidence, approved, relationship, view_id }.checked()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Narrower {
    actions: Option<Vec<String>>,
    #[serde(default, deserialize_with = "crate::json::object")]
    limits: SomeLimits,
}

impl Submission {
    pub fn parse(body: &[u8]) -> Result<Self> {
        parse_body::<Self>(body)?.checked()
    }

    fn checked(self) -> Result<Self> {
        require_customer_id("customer_id", &self.customer_id)?;
        let method = self.evidence.get("method").and_then(Value::as_str);
        require_text("evidence.method", method.unwrap_or_default(), 100)?;
        require_small("evidence", &self.evidence, MAX_EVIDENCE_KILOBYTES)?;
        Ok(self)
    }

    /// The language that the person read, which starts the `view_id`.
    pub fn locale(&self) -> Option<&str> {
        Some(self.view_id.as_deref()?.split_once('.')?.0)
    }

    fn terms(&self, asked: Option<&Terms>) -> Result<Option<Terms>> {
        let refusal =
            |cause: String| Code::InvalidRequest.because(format!("relationship: {cause}"));
        match (&self.relationship, asked) {
            (Value::Null, Some(_)) if self.approved => {
                Err(refusal("an approval must say whether it includes the relationship".into()))
            }
            (Value::Null | Value::Bool(false), _) => Ok(None),
            (Value::Bool(true), asked) => Ok(asked.cloned()),
            (narrower @ Value::Object(_), Some(asked)) => {
                let Narrower { actions, limits } =
                    convert(narrower).map_err(|error| refusal(error.to_string()))?;
                asked.narrowed(actions.as_deref(), limits).map(Some)
            }
            (Value::Object(_), None) => Err(refusal("the agent asked for none".into())),
            _ => Err(refusal("must be false, true or {actions, limits}".into())),
        }
    }

    /// `view` is what this customer is shown now.
    pub fn decide(self, asked: Asked, view: &View, now: Instant) -> Result<Decision> {
        require_pending(view.status)?;
        if self.view_id.as_ref().is_some_and(|view_id| *view_id != view.view_id) {
            return Err(
                Code::ViewChanged.because("the request now reads differently; show it again")
            );
        }
        let relationship = self.terms(asked.details.relationship.as_ref())?;
        let details = Details { relationship, ..asked.details.clone() };
        let mut shown = view.clone();
        if let Some(code) = shown.prompt.as_mut().and_then(|prompt| prompt.user_code.as_mut()) {
            *code = "…".into();
        }
        Ok(Decision {
            customer_id: self.customer_id,
            // Approving nothing links no account.
            granted: (self.approved && !details.is_empty()).then_some(details),
            asked,
            shown: json!(shown),
            view_confirmed: self.view_id.is_some(),
            authentication: self.evidence,
            decided_at: now,
            delegation_id: None,
            replaces: false,
            meanings: Meanings::new(),
            read_only: Vec::new(),
        })
    }
}

/// What the person was shown, what they chose, how they authenticated, and when.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub(crate) customer_id: String,
    pub(crate) asked: Asked,
    /// The view, without the user code.
    shown: Value,
    /// Whether the decision named that view by its `view_id`.
    view_confirmed: bool,
    pub(crate) granted: Option<Details>,
    authentication: Map<String, Value>,
    pub(crate) decided_at: Instant,
    pub(crate) delegation_id: Option<String>,
    /// Whether its relationship, once redeemed, ends the earlier ones of the same agent and `sub`.
    #[serde(default)]
    pub(crate) replaces: bool,
    /// What its relationship's actions were when the person allowed them.
    #[serde(default)]
    pub(crate) meanings: Meanings,
    /// Its capabilities that only read when the person allowed them.
    #[serde(default)]
    read_only: Vec<String>,
}

impl Record for Decision {
    const KIND: &'static str = "decision";
}

impl Decision {
    /// O1: the evidence lasts as long as what it granted, under the same key.
    pub(crate) fn load(tx: &Tx, key: &str) -> Result<Self> {
        tx.get(key)?.ok_or_else(|| Error::internal("a grant has no decision"))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn replacing(self, replaces: bool) -> Self {
        Self { replaces, ..self }
    }

    pub(crate) fn note_meanings(&mut self, config: &Config) {
        self.meanings = self.terms().map(|it| meanings(config, &it.actions)).unwrap_or_default();
        let lines = self.granted.iter().flat_map(Details::capability_lines);
        let capabilities = lines.filter_map(|(id, _)| config.capability(id));
        let reads = capabilities.filter(|capability| capability.effect == Effect::Read);
        self.read_only = reads.map(|capability| capability.id.clone()).collect();
    }

    /// O2: a capability that was allowed for reading does not come to write by a change of configuration.
    pub(crate) fn allowed_less_than(&self, capability: &Capability) -> bool {
        capability.effect == Effect::Write && self.read_only.contains(&capability.id)
    }

    pub(crate) fn redeem_by(&self) -> Instant {
        self.asked.redeem_by()
    }

    pub(crate) fn address(&self, company: &Company) -> Address {
        company.secrets.sealer.customer_address(&self.customer_id)
    }

    pub fn granted(&self) -> Option<&Details> {
        self.granted.as_ref()
    }

    /// The description of each capability's resource, in order.
    pub fn shown_resources(&self) -> Vec<String> {
        let lines = self.shown.pointer("/prompt/capabilities/lines").and_then(Value::as_array);
        let resource = |line: &Value| Some(line.get("resource")?.as_str()?.to_owned());
        lines.into_iter().flatten().filter_map(resource).collect()
    }

    pub fn terms(&self) -> Option<&Terms> {
        self.granted.as_ref()?.relationship.as_ref()
    }

    /// Stores a decision that was made under a delegation which already exists.
    pub(crate) fn keep(mut self, tx: &mut Tx, key: &str, delegation_id: String) -> Result<Self> {
        self.delegation_id = Some(delegation_id);
        tx.put(key, &self).map(|()| self)
    }

    /// The answer to whoever handed the decision in.
    pub fn summary(&self) -> Value {
        json!({
            "approved": self.granted.is_some(),
            "relationship": self.terms().map_or(json!(false), |terms| json!(terms)),
            "delegation_id": self.delegation_id,
        })
    }

    pub fn evidence(&self) -> Value {
        json!({
            "customer_id": self.customer_id,
            "client_id": self.asked.client_id,
            "delegation_id": self.delegation_id,
            "asked_at": self.asked.created_at.rfc3339(),
            "decided_at": self.decided_at.rfc3339(),
            "asked": self.asked.details,
            "shown": self.shown,
            "view_confirmed": self.view_confirmed,
            "approved": self.granted.is_some(),
            "granted": self.granted,
            "evidence": self.authentication,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListDecisions(pub PageRequest);

impl UseCase for ListDecisions {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let page = tx.page::<Decision>("", &self.0)?;
        let consents: Vec<Value> = page.records.iter().map(Decision::evidence).collect();
        Ok(json!({"consents": consents, "next": page.next}))
    }
}

pub use crate::released::consent_decision::*;
