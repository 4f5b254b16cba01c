//! The person's decision, and the evidence of it that stays with the customer (O1).

use crate::audit::AuditAction;
use crate::context::Cause;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::meaning::{Meanings, meanings};
use super::pending::{Asked, require_pending};
use super::shapes::{
    ConsentEvidence, ConsentPage, DecisionSummary, Evidence, GrantedRelationship, Narrower,
    RelationshipChoice,
};
use super::view::View;
use crate::clock::Instant;
use crate::company::{Company, require_customer_id};
use crate::config::{Capability, Config, Effect};
use crate::error::{Code, Error, Result, parse_body, require_small, require_text};
use crate::oauth::details::Details;
use crate::oauth::terms::Terms;
use crate::seal::{Address, Sealer};
use crate::store::{PageRequest, Record, Shaped, Tx};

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
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(description = "What the person decided.")
)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = 128)))]
    customer_id: String,
    #[cfg_attr(feature = "schema", schemars(with = "Evidence"))]
    evidence: Map<String, Value>,
    approved: bool,
    /// Whether to grant the whole relationship, none of it, or less. An approval needs this if the agent asked for a relationship.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "RelationshipChoice"))]
    relationship: Value,
    /// The id of the view that the person saw.
    view_id: Option<String>,
    /// Once redeemed, the relationship ends the earlier ones of the same agent and `sub`.
    #[serde(default)]
    pub replace: bool,
}

impl NewDecision {
    pub fn submission(self) -> Result<Submission> {
        let Self { customer_id, evidence, approved, relationship, view_id, .. } = self;
        Submission { customer_id, evidence, approved, relationship, view_id }.checked()
    }
}

/// Ties a view to the customer who is shown it, by ending its id with a mark of their account.
#[doc(hidden)]
pub fn shown_to(sealer: &Sealer, customer_id: &str, view: View) -> View {
    View { view_id: format!("{}{}", view.view_id, account_mark(sealer, customer_id)), ..view }
}

fn account_mark(sealer: &Sealer, customer_id: &str) -> String {
    format!(".{}", sealer.hash("shown to", &[customer_id]))
}

impl Submission {
    pub fn parse(body: &[u8]) -> Result<Self> {
        parse_body::<Self>(body)?.checked()
    }

    fn checked(self) -> Result<Self> {
        require_customer_id("customer_id", &self.customer_id)?;
        let Evidence { method } = Evidence::deserialize(&self.evidence).unwrap_or_default();
        require_text("evidence.method", &method, 100)?;
        require_small("evidence", &self.evidence, MAX_EVIDENCE_KILOBYTES)?;
        Ok(self)
    }

    /// The language that the person read, which starts the `view_id`.
    pub fn locale(&self) -> Option<&str> {
        Some(self.view_id.as_deref()?.split_once('.')?.0)
    }

    /// Refuses a decision on a view that another account was shown (O1).
    #[doc(hidden)]
    pub fn require_same_account(&self, sealer: &Sealer) -> Result<()> {
        let mark = account_mark(sealer, &self.customer_id);
        if self.view_id.as_ref().is_some_and(|view_id| !view_id.ends_with(&mark)) {
            return Err(
                Code::ViewChanged.because("this customer was not shown that view; show it again")
            );
        }
        Ok(())
    }

    fn terms(&self, asked: Option<&Terms>) -> Result<Option<Terms>> {
        let refusal =
            |cause: String| Code::InvalidRequest.because(format!("relationship: {cause}"));
        if self.relationship.is_null() {
            if self.approved && asked.is_some() {
                let cause = "an approval must say whether it includes the relationship";
                return Err(refusal(cause.into()));
            }
            return Ok(None);
        }
        match RelationshipChoice::read(&self.relationship).map_err(refusal)? {
            RelationshipChoice::AllOrNone(false) => Ok(None),
            RelationshipChoice::AllOrNone(true) => Ok(asked.cloned()),
            RelationshipChoice::Less(Narrower { actions, limits }) => {
                let asked = asked.ok_or_else(|| refusal("the agent asked for none".into()))?;
                asked.narrowed(actions.as_deref(), limits).map(Some)
            }
        }
    }

    /// Turns the submission into a decision. `view` is what this customer would be shown now.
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
            // An approval that grants nothing does not link the account.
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
            cause: None,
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
    /// The granted capabilities that were read-only when the person allowed them.
    #[serde(default)]
    read_only: Vec<String>,
    /// The request that made the decision, until the audit trail has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cause: Option<Cause>,
}

/// What a request remembers of its decision, to tell the customer who made it.
#[doc(hidden)]
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Answered {
    Denied,
    Approved,
    ApprovedWithContact,
}

impl Record for Decision {
    const KIND: &'static str = "decision";
}

impl Decision {
    /// Loads the decision behind a delegation. O1: the evidence lasts as long as what it granted, under
    /// the same key.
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

    /// Whether the person allowed this capability only for reading, and the configuration has since
    /// made it write (O2).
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

    /// The language in which the person decided.
    pub(crate) fn locale(&self) -> Option<String> {
        Some(self.shown.get("locale")?.as_str()?.to_owned())
    }

    /// The language of the decision under this key, or else the company's.
    pub(crate) fn locale_of(tx: &Tx, key: &str) -> Result<String> {
        let shown = tx.get::<Self>(key)?.and_then(|decision| decision.locale());
        Ok(shown.unwrap_or_else(|| tx.company.config.company.locale.clone()))
    }

    pub fn terms(&self) -> Option<&Terms> {
        self.granted.as_ref()?.relationship.as_ref()
    }

    pub(crate) fn answered(&self) -> Answered {
        match (self.granted(), self.terms()) {
            (None, _) => Answered::Denied,
            (Some(_), None) => Answered::Approved,
            (Some(_), Some(_)) => Answered::ApprovedWithContact,
        }
    }

    /// Stores the decision with its customer, and records it in the audit trail.
    pub(crate) fn keep(
        mut self,
        tx: &mut Tx,
        key: &str,
        delegation_id: Option<String>,
    ) -> Result<Self> {
        self.delegation_id = delegation_id;
        let cause = self.cause.take();
        let detail = if self.granted.is_some() { "approved" } else { "denied" };
        let deed = AuditAction::ConsentDecided.of(self.delegation_id.as_deref()).with(detail);
        deed.for_customer(&*self.customer_id).record_for(tx, cause.as_ref())?;
        tx.put(key, &self)?;
        Ok(self)
    }

    /// The answer to whoever handed the decision in.
    #[doc(hidden)]
    pub fn to_summary(&self) -> DecisionSummary {
        DecisionSummary {
            approved: self.granted.is_some(),
            relationship: match self.terms() {
                Some(terms) => GrantedRelationship::Terms(terms.clone()),
                None => GrantedRelationship::None(false),
            },
            delegation_id: self.delegation_id.clone(),
        }
    }

    pub(crate) fn to_evidence(&self) -> ConsentEvidence {
        ConsentEvidence {
            customer_id: self.customer_id.clone(),
            client_id: self.asked.client_id.clone(),
            delegation_id: self.delegation_id.clone(),
            asked_at: self.asked.created_at.into(),
            decided_at: self.decided_at.into(),
            asked: self.asked.details.clone(),
            shown: self.shown.clone(),
            view_confirmed: self.view_confirmed,
            approved: self.granted.is_some(),
            granted: self.granted.clone(),
            evidence: self.authentication.clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListDecisions(pub PageRequest);

impl Shaped for ListDecisions {
    type Shape = ConsentPage;

    fn shape(self, tx: &mut Tx) -> Result<ConsentPage> {
        let page = tx.page::<Decision>("", &self.0)?;
        let consents = page.records.iter().map(Decision::to_evidence).collect();
        Ok(ConsentPage { consents, next: page.next })
    }
}

pub use crate::released::consent_decision::*;
