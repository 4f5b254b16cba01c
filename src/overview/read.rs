//! The facts of an overview, from the customer's object.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::operation::state::State;
use crate::outbox::entry::{Delivery, Entry};
use crate::outbox::question::QuestionState;
use crate::outbox::wording::own_label;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::{self, Relationship};
use crate::store::{Tx, UseCase};

/// How many ended approvals are listed. Those that can still be revoked are all listed.
const MAX_ENDED: usize = 10;
pub(super) const MAX_MESSAGES: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct Connections {
    pub(super) at: Instant,
    pub(super) list: Vec<Connection>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Connection {
    pub delegation: Delegation,
    pub relationship: Option<Relationship>,
    /// The resources as the person read them when approving, so that a backend that is down blocks no
    /// revocation.
    pub resources: Vec<String>,
    pub sent: u64,
    /// The latest messages, newest first.
    pub messages: Vec<Message>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Message {
    pub at: Instant,
    pub action: String,
    pub summary: String,
    pub delivery: Delivery,
    pub question: Option<QuestionState>,
    pub answer: Option<String>,
    /// The answer's label, if the request brought its own options.
    pub own_label: Option<String>,
    pub proposal: Option<State>,
    #[serde(default)]
    pub was_declined: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ReadConnections;

impl UseCase for ReadConnections {
    type Output = Connections;

    fn run(self, tx: &mut Tx) -> Result<Connections> {
        let now = tx.now;
        let (open, ended): (Vec<_>, Vec<_>) =
            tx.all::<Delegation>("")?.into_iter().partition(|it| it.is_open(now));
        let ended = ended.into_iter().filter(|it| it.redeemed.is_some()).take(MAX_ENDED);
        let mut relationships: BTreeMap<String, Vec<Relationship>> = BTreeMap::new();
        for relationship in tx.all::<Relationship>("")? {
            relationships.entry(relationship.delegation_id.clone()).or_default().push(relationship);
        }
        let mut list = Vec::new();
        for delegation in open.into_iter().chain(ended) {
            let its_own = relationships.remove(&delegation.id).unwrap_or_default();
            list.extend(connections(tx, delegation, its_own)?);
        }
        Ok(Connections { at: now, list })
    }
}

/// Gives one connection for each relationship in force, since a Poppy sign-in can have several. The
/// messages of those that have ended go with the first.
fn connections(
    tx: &mut Tx,
    delegation: Delegation,
    mut relationships: Vec<Relationship>,
) -> Result<Vec<Connection>> {
    let is_in_force = |it: &mut Relationship| it.state(tx.now) == record::State::Active;
    let mut groups: Vec<_> = relationships.extract_if(.., is_in_force).map(|it| vec![it]).collect();
    match groups.first_mut() {
        Some(first) => first.extend(relationships),
        None => groups.push(relationships),
    }
    groups.into_iter().map(|group| connection(tx, delegation.clone(), group)).collect()
}

fn connection(tx: &mut Tx, delegation: Delegation, group: Vec<Relationship>) -> Result<Connection> {
    let mut entries = Vec::new();
    for relationship in &group {
        entries.extend(Entry::latest(tx, &relationship.key, MAX_MESSAGES)?);
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.created_at));
        entries.truncate(MAX_MESSAGES);
    }
    let decision = tx.get::<Decision>(&delegation.key)?;
    Ok(Connection {
        sent: group.iter().map(|it| u64::from(it.sent)).sum(),
        relationship: group.into_iter().next(),
        resources: decision.map(|it| it.shown_resources()).unwrap_or_default(),
        messages: entries.into_iter().map(|entry| message(tx, entry)).collect::<Result<_>>()?,
        delegation,
    })
}

fn message(tx: &mut Tx, entry: Entry) -> Result<Message> {
    let operation = entry.operation(tx)?;
    let sent = entry.claims.content.get("summary").and_then(|summary| summary.as_str());
    // After a counter, the state is that of the latest terms.
    let summary = operation.as_ref().map(|it| it.revision.quote.summary.as_str()).or(sent);
    let decision = entry.question.as_ref().and_then(|question| question.decision.as_deref());
    Ok(Message {
        own_label: decision.and_then(|id| own_label(&entry.claims.content, id)).map(str::to_owned),
        at: entry.created_at,
        summary: summary.unwrap_or_default().to_owned(),
        action: entry.claims.action,
        delivery: entry.delivery,
        question: entry.question.as_ref().map(|question| question.state),
        answer: entry.question.and_then(|question| question.decision),
        was_declined: operation.as_ref().is_some_and(|it| it.history.was_declined()),
        proposal: operation.map(|it| it.state()),
    })
}
