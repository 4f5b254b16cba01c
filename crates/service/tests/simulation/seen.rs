//! What the parties have done and been told. Moves and peers write it, and the model reads it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use vxp_relationship::clock::Instant;

use crate::platform::MINUTE;

pub const OK: &str = "ok";
/// The caller cannot tell whether the call had its effect.
pub const LOST: &str = "lost";

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn time(value: &Value) -> u64 {
    Instant::parse_rfc3339(text(value)).unwrap().0
}

/// One HTTP call. It had its effect, if any, at some moment from `start` to [`Self::end`].
#[derive(Clone, Debug)]
pub struct Call {
    pub start: u64,
    pub returned: u64,
    /// [`OK`], [`LOST`] or the error's code.
    pub outcome: String,
    pub status: u16,
    pub body: Value,
}

impl Call {
    /// Something that happened at one moment.
    pub fn at(moment: u64) -> Self {
        Self { start: moment, returned: moment, outcome: OK.into(), status: 0, body: Value::Null }
    }

    pub fn is_ok(&self) -> bool {
        self.outcome == OK
    }

    pub fn is_lost(&self) -> bool {
        self.outcome == LOST
    }

    pub fn is_refused(&self) -> bool {
        !self.is_ok() && !self.is_lost()
    }

    /// A lost call may still be on its way when its caller gives up.
    pub fn end(&self) -> u64 {
        if self.is_lost() { self.returned.saturating_add(MINUTE) } else { self.returned }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrantKind {
    /// A device code for a relationship.
    Native { has_capability: bool },
    /// A device code for a Poppy sign-in, which has no relationship of its own.
    SignIn,
    /// A relationship that was offered in a conversation.
    Offer { sign_in: usize },
}

/// What the person will decide.
#[derive(Clone)]
pub struct Choice {
    pub is_approved: bool,
    pub actions: Vec<&'static str>,
    pub max_per_day: usize,
    /// No two grants have the same, so it tells whose a relationship is even if every answer was lost.
    pub seconds: u64,
}

/// One request for consent, and what came of it.
pub struct Grant {
    pub kind: GrantKind,
    pub choice: Choice,
    pub asked: Call,
    pub decisions: Vec<Call>,
    /// Each with the number of its DPoP key.
    pub polls: Vec<(u8, Call)>,
    pub refreshes: Vec<Call>,
    pub tokens: Option<Tokens>,
    pub delegation_id: Option<String>,
    pub relationship: Option<Relationship>,
    pub conversation: Option<Conversation>,
}

#[derive(Clone)]
pub struct Tokens {
    pub access: String,
    pub refresh: String,
    pub dpop_key: u8,
    pub issued_at: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relationship {
    pub id: String,
    pub ends_at: u64,
}

#[derive(Clone)]
pub struct Conversation {
    pub id: String,
    pub cursor: Option<String>,
}

/// What a stop ends. A number is that of a grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Relationship(usize),
    Delegation(usize),
    AllRelationships,
    WholeAgent,
    Erasure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Pause,
    Block,
}

/// A request as the company would repeat it. Its number is the first word of its summary.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub idempotency_key: usize,
    /// `None` names the customer.
    pub grant: Option<usize>,
    pub action: &'static str,
    pub is_own_target: bool,
    pub is_in_batch: bool,
    pub expires_in_seconds: u64,
}

/// An attempt to deliver, as it left the product.
pub struct Attempt {
    pub at: u64,
    pub jws: String,
    pub claims: Value,
}

pub struct Reply {
    /// The claims of the question's message.
    pub claims: Value,
    pub decision: &'static str,
    pub is_from_stranger: bool,
    pub call: Call,
}

/// An operation as the agent knows it.
pub struct Proposal {
    pub operation_id: String,
    pub origin: Origin,
    /// The quoted day of each revision. No two quotes have the same.
    pub days: BTreeMap<u64, u64>,
    pub expiries: BTreeMap<u64, u64>,
    pub accepts: Vec<Response>,
    pub counters: Vec<Response>,
    pub approvals: Vec<Call>,
    pub write_offs: Vec<Call>,
}

pub enum Origin {
    /// With the claims of its message.
    Company(Value),
    Agent {
        grant: usize,
    },
}

/// The agent accepts or counters one revision, with the token of one grant.
#[derive(Debug)]
pub struct Response {
    pub revision: u64,
    pub grant: usize,
    pub call: Call,
}

pub struct Execution {
    pub at: u64,
    pub operation_id: String,
    pub day: u64,
}

#[derive(Default)]
pub struct Seen {
    pub grants: Vec<Grant>,
    pub stops: Vec<(Stop, Call)>,
    pub requests: Vec<Request>,
    /// Each with the number of its request.
    pub sends: Vec<(usize, Call)>,
    /// Each with the outbox record that it names.
    pub cancellations: Vec<(Value, Call)>,
    pub attempts: Vec<Attempt>,
    /// When each status hint was posted, and its body.
    pub hints: Vec<(u64, Value)>,
    /// The claims of the messages that reached the agent, in its inbox or in a conversation.
    pub inbox: Vec<Value>,
    pub replies: Vec<Reply>,
    /// The `alert_id` of each answer that a conversation acknowledged.
    pub spoken_answers: Vec<String>,
    pub proposals: Vec<Proposal>,
    /// The agent's own requests for an operation, each with the grant of its token.
    pub agent_requests: Vec<(usize, Call)>,
    pub executions: Vec<Execution>,
    pub days_needing_review: BTreeSet<u64>,
    /// The operations that the backend really applied.
    pub applied: BTreeSet<String>,
    /// What the backend accepted, by `webhook-id`.
    pub events: BTreeMap<String, Value>,
    /// Each acknowledged batch's id, with the numbers of its requests.
    pub batches: Vec<(String, Vec<usize>)>,
    /// Each call that set or lifted a pause or a block.
    pub holds: Vec<(Hold, bool, Call)>,
    pub one_time_code: Option<String>,
    /// The moments at which a call's outcome changes.
    pub deadlines: Vec<u64>,
}

/// A summary is its request's number and, for a quote, the day.
pub fn summary_numbers(content: &Value) -> Vec<u64> {
    text(&content["summary"]).split(' ').map(|word| word.parse().unwrap()).collect()
}

impl Grant {
    pub fn new(kind: GrantKind, choice: Choice, asked: Call) -> Self {
        Self {
            kind,
            choice,
            asked,
            decisions: Vec::new(),
            polls: Vec::new(),
            refreshes: Vec::new(),
            tokens: None,
            delegation_id: None,
            relationship: None,
            conversation: None,
        }
    }
}

impl Proposal {
    pub fn new(operation_id: &Value, origin: Origin) -> Self {
        Self {
            operation_id: text(operation_id).into(),
            origin,
            days: BTreeMap::new(),
            expiries: BTreeMap::new(),
            accepts: Vec::new(),
            counters: Vec::new(),
            approvals: Vec::new(),
            write_offs: Vec::new(),
        }
    }
}

impl Seen {
    /// Takes any view of a relationship. It must agree with the person's choice, and with earlier views.
    pub fn note_relationship(&mut self, grant: usize, view: &Value) {
        let (id, ends_at) = (text(&view["relationship_id"]).into(), time(&view["expires_at"]));
        let (told, grant) = (Relationship { id, ends_at }, &mut self.grants[grant]);
        let first = grant.relationship.get_or_insert_with(|| told.clone());
        assert_eq!(*first, told, "one approval made two relationships");
        assert_eq!(view["actions"], Value::from(grant.choice.actions.clone()));
        assert_eq!(view["limits"]["max_per_day"], grant.choice.max_per_day);
        self.deadlines.push(ends_at);
    }

    /// The company's view has both ends of the relationship, whose length tells its grant.
    pub fn note_company_view(&mut self, view: &Value) -> usize {
        let seconds = time(&view["expires_at"]) / 1000 - time(&view["created_at"]) / 1000;
        let grant = self.grants.iter().position(|it| it.choice.seconds == seconds);
        let grant = grant.expect("a relationship of a length that nobody approved");
        self.note_relationship(grant, view);
        grant
    }

    pub fn grant_of(&self, relationship_id: &Value) -> Option<usize> {
        let is_it = |it: &Relationship| *relationship_id == it.id;
        self.grants.iter().position(|grant| grant.relationship.as_ref().is_some_and(is_it))
    }
}
