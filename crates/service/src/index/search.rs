//! One page of a list: each shard's newest rows, merged.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::index::filter::{Condition, Search};
use vxp_relationship::index::row::current_item;

use super::tables::INDEXED_COLUMNS;
use crate::deployment::Edge;
use crate::objects::{Object, Steps};

const CURSOR_PREFIX: &str = "lst_";

/// A row's place in its list: its time, its sender and its path.
type Position = (u64, String, String);

#[derive(Serialize, Deserialize)]
pub struct Found {
    at: u64,
    sender: String,
    path: String,
    item: String,
}

fn start_of(edge: &Edge, search: &Search) -> Result<Option<Position>> {
    let open = |cursor| {
        let position = edge.company.secrets.sealer.open(CURSOR_PREFIX, cursor);
        position.ok_or_else(|| {
            Code::InvalidRequest.because("cursor: must be the next of an earlier page")
        })
    };
    search.window.cursor.as_deref().map(open).transpose()
}

fn clause(condition: &Condition) -> (String, Value) {
    match condition {
        Condition::Is(column, value) => (format!("{column} = ?"), json!(value)),
        Condition::EitherIs([one, other], value) => {
            (format!("? IN ({one}, {other})"), json!(value))
        }
        Condition::Lists(column, word) => {
            (format!("instr(' ' || {column} || ' ', ?)"), json!(format!(" {word} ")))
        }
        Condition::From(column, start) => (format!("{column} >= ?"), json!(start)),
        Condition::Before(column, end) => (format!("{column} < ?"), json!(end)),
    }
}

/// SQLite has no statistics here, and might search by a column that most rows share.
fn best_index(conditions: &[Condition]) -> &'static str {
    let indexed = conditions.iter().find_map(|condition| match condition {
        Condition::Is(column, _) if INDEXED_COLUMNS.contains(column) => Some(*column),
        _ => None,
    });
    indexed.unwrap_or("time")
}

impl Steps for Search {
    /// One row more than a page, if there are so many.
    type Output = Vec<Found>;

    async fn run_in(self, object: &Object) -> Result<Vec<Found>> {
        let conditions = self.conditions(object.edge.now())?;
        let (mut clauses, mut values): (Vec<_>, Vec<_>) = conditions.iter().map(clause).unzip();
        if let Some((at, sender, path)) = start_of(&object.edge, &self)? {
            clauses.push("(at, sender, path) < (?, ?, ?)".into());
            values.extend([json!(at), json!(sender), json!(path)]);
        }
        clauses.push("kind = ?".into());
        values.extend([json!(self.list), json!(self.window.limit + 1)]);
        let (index, clauses) = (best_index(&conditions), clauses.join(" AND "));
        let statement = format!(
            "SELECT at, sender, path, item FROM items INDEXED BY by_{index} WHERE {clauses}
             ORDER BY at DESC, sender DESC, path DESC LIMIT ?"
        );
        object.query_index(&statement, &values)
    }
}

impl Edge {
    /// A page's items, newest first, and its `next`.
    pub async fn search(&self, search: &Search) -> Result<(Vec<Value>, Option<String>)> {
        search.conditions(self.now())?;
        start_of(self, search)?;
        let mut found: Vec<Found> = self.ask_index(search).await?.into_iter().flatten().collect();
        found.sort_by(|a, b| (b.at, &b.sender, &b.path).cmp(&(a.at, &a.sender, &a.path)));
        let has_more = found.len() > search.window.limit;
        found.truncate(search.window.limit);
        let seal = |last: &Found| {
            self.company.secrets.sealer.seal(CURSOR_PREFIX, &(last.at, &last.sender, &last.path))
        };
        let next = found.last().filter(|_| has_more).map(seal).transpose()?;
        Ok((found.iter().map(|it| current_item(&it.item, self.now())).collect(), next))
    }
}
