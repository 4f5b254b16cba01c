//! The parameters of each list, and the conditions that they put on a row.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::row::Row;
use crate::clock::Instant;
use crate::error::{Code, Result};
use crate::shape::members_of;
use crate::store::Window;

/// A list's name here is the kind of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Outbox,
    Relationship,
    Operation,
    Event,
    Audit,
}

/// A column's name always comes from this file, and never from a caller.
pub type Column = &'static str;

pub enum Condition {
    Is(Column, String),
    EitherIs([Column; 2], String),
    /// The column is a list of words, and this is one of them.
    Lists(Column, String),
    From(Column, Instant),
    Before(Column, Instant),
}

#[derive(Clone, Copy)]
enum Test {
    Is(Column),
    Actor,
    HasAction,
    ExpiresBefore,
    RelationshipState,
}

pub struct Parameter {
    pub name: &'static str,
    /// The values that it may have. Any text will do if there are none.
    pub choices: &'static [&'static str],
    test: Test,
}

const fn text(name: &'static str) -> Parameter {
    Parameter { name, choices: &[], test: Test::Is(name) }
}

const fn one_of(name: &'static str, column: Column, choices: &'static [&'static str]) -> Parameter {
    Parameter { name, choices, test: Test::Is(column) }
}

const OUTBOX: &[Parameter] = &[
    text("customer_id"),
    text("target_id"),
    text("batch_id"),
    one_of(
        "question_state",
        "question_state",
        &["open", "answered", "expired", "cancelled", "revoked", "undeliverable"],
    ),
    one_of("delivery", "state", &["pendiente", "entregado", "fallido"]),
    text("client_id"),
    text("action"),
];

const RELATIONSHIPS: &[Parameter] = &[
    text("customer_id"),
    text("client_id"),
    Parameter {
        name: "state",
        choices: &["active", "revoked", "expired"],
        test: Test::RelationshipState,
    },
    Parameter { name: "action", choices: &[], test: Test::HasAction },
    Parameter { name: "expires_before", choices: &[], test: Test::ExpiresBefore },
];

const OPERATIONS: &[Parameter] = &[
    text("customer_id"),
    one_of("waiting_for", "waiting_for", &["review", "settlement"]),
    one_of(
        "state",
        "state",
        &[
            "proposed",
            "accepted",
            "waiting_human",
            "executing",
            "pending_verification",
            "succeeded",
            "failed",
            "cancelled",
            "expired",
        ],
    ),
    text("client_id"),
];

const EVENTS: &[Parameter] =
    &[text("customer_id"), one_of("state", "state", &["retrying", "abandoned"])];

const AUDIT: &[Parameter] = &[
    text("customer_id"),
    text("action"),
    Parameter { name: "actor", choices: &[], test: Test::Actor },
];

impl List {
    /// The filters. One that leaves few rows comes first, because the index searches by the first given.
    pub const fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Outbox => OUTBOX,
            Self::Relationship => RELATIONSHIPS,
            Self::Operation => OPERATIONS,
            Self::Event => EVENTS,
            Self::Audit => AUDIT,
        }
    }
}

impl Parameter {
    fn conditions(&self, value: &str, now: Instant) -> Result<Vec<Condition>> {
        let refuse =
            |rule: &str| Err(Code::InvalidRequest.because(format!("{}: {rule}", self.name)));
        if !self.choices.is_empty() && !self.choices.contains(&value) {
            return refuse(&format!("must be one of {}", self.choices.join(", ")));
        }
        if value.is_empty() {
            return refuse("must not be empty");
        }
        let (unrevoked, later) = (Condition::Is("state", "active".into()), now.plus_millis(1));
        Ok(match (self.test, value) {
            (Test::Is(column), _) => vec![Condition::Is(column, value.into())],
            (Test::Actor, _) => {
                vec![Condition::EitherIs(["actor_key", "actor_name"], value.into())]
            }
            (Test::HasAction, _) => vec![Condition::Lists("actions", value.into())],
            (Test::ExpiresBefore, _) => {
                vec![Condition::Before("expires_at", Window::parse_time(self.name, value)?)]
            }
            (Test::RelationshipState, "active") => {
                vec![unrevoked, Condition::From("expires_at", later)]
            }
            (Test::RelationshipState, "expired") => {
                vec![unrevoked, Condition::Before("expires_at", later)]
            }
            (Test::RelationshipState, _) => vec![Condition::Is("state", value.into())],
        })
    }
}

/// What a caller asks of a list.
#[derive(Clone, Serialize, Deserialize)]
pub struct Search {
    pub list: List,
    pub filters: BTreeMap<String, String>,
    pub window: Window,
}

impl Search {
    pub fn conditions(&self, now: Instant) -> Result<Vec<Condition>> {
        let mut conditions = Vec::new();
        for parameter in self.list.parameters() {
            if let Some(value) = self.filters.get(parameter.name) {
                conditions.extend(parameter.conditions(value, now)?);
            }
        }
        conditions.extend(self.window.since.map(|since| Condition::From("at", since)));
        conditions.extend(self.window.until.map(|until| Condition::Before("at", until)));
        Ok(conditions)
    }
}

impl Row {
    pub(super) fn meets(&self, conditions: &[Condition]) -> bool {
        let columns = members_of(self);
        let text = |column: &str| columns.get(column).and_then(Value::as_str);
        let time = |column: &str| columns.get(column).and_then(Value::as_u64).map(Instant);
        conditions.iter().all(|condition| match condition {
            Condition::Is(column, value) => text(column) == Some(value),
            Condition::EitherIs(either, value) => either.iter().any(|it| text(it) == Some(value)),
            Condition::Lists(column, word) => {
                text(column).is_some_and(|words| words.split(' ').any(|it| it == word))
            }
            Condition::From(column, start) => time(column).is_some_and(|at| at >= *start),
            Condition::Before(column, end) => time(column).is_some_and(|at| at < *end),
        })
    }
}
