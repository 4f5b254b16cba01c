//! A shard's tables. One table holds the rows of every list, under the columns of `index::row::Row`.

use serde::de::DeserializeOwned;
use serde_json::Value;
use vxp_relationship::error::{Error, Result};

use crate::host::Sql;
use crate::objects::Object;

const TABLES: [&str; 3] = [
    "CREATE TABLE items (
        sender TEXT NOT NULL, path TEXT NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL,
        customer_id TEXT, client_id TEXT, client_name TEXT, action TEXT, actions TEXT, target_id TEXT,
        batch_id TEXT, state TEXT, question_state TEXT, waiting_for TEXT, decision TEXT,
        millis_to_answer INTEGER, expires_at INTEGER, actor_key TEXT, actor_name TEXT, item TEXT NOT NULL,
        PRIMARY KEY (sender, path)
    ) WITHOUT ROWID",
    "CREATE INDEX by_time ON items (kind, at)",
    // The last update of each object that sent one lately. It keeps a late one from undoing anything.
    "CREATE TABLE senders (
        sender TEXT PRIMARY KEY, version INTEGER NOT NULL, heard_at INTEGER NOT NULL, lag INTEGER NOT NULL
    ) WITHOUT ROWID",
];

/// Each has an index, `by_COLUMN`. It leaves out the rows that lack the column, which then cost no write.
pub const INDEXED_COLUMNS: [&str; 8] = [
    "customer_id",
    "target_id",
    "batch_id",
    "question_state",
    "waiting_for",
    "state",
    "client_id",
    "action",
];

fn create(sql: &dyn Sql) -> Result<()> {
    for statement in TABLES {
        sql.run(statement, &[])?;
    }
    for it in INDEXED_COLUMNS {
        sql.run(
            &format!("CREATE INDEX by_{it} ON items (kind, {it}, at) WHERE {it} IS NOT NULL"),
            &[],
        )?;
    }
    Ok(())
}

fn has_tables(sql: &dyn Sql) -> Result<bool> {
    Ok(!sql.run("SELECT 1 FROM sqlite_master WHERE name = 'items'", &[])?.is_empty())
}

impl Object {
    pub(super) fn write_index<T>(&self, body: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        self.with_sql(|sql| {
            if !has_tables(sql)? {
                create(sql)?;
            }
            body(sql)
        })
    }

    /// Runs one statement. A shard that was never written to has no rows, and stays without tables.
    pub(super) fn query_index<R: DeserializeOwned>(
        &self,
        statement: &str,
        values: &[Value],
    ) -> Result<Vec<R>> {
        let rows = self.with_sql(|sql| {
            if has_tables(sql)? { sql.run(statement, values) } else { Ok(Vec::new()) }
        })?;
        serde_json::from_value(rows.into())
            .map_err(|_| Error::internal("an unreadable row in the index"))
    }
}
