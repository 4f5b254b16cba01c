//! Everything that writes to a shard: updates, erasures, and the daily pruning.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vxp_relationship::clock::{DAY, Instant};
use vxp_relationship::error::Result;
use vxp_relationship::index::feed::Update;
use vxp_relationship::index::row::Row;
use vxp_relationship::shape::members_of;
use vxp_relationship::store::Job;

use crate::host::Sql;
use crate::objects::{Object, Steps};

/// No update is on its way for nearly so long.
const SENDER_KEPT_SECONDS: u64 = DAY;

/// Gives a row only if the update is the sender's newest.
const NOTE_VERSION: &str = "INSERT INTO senders VALUES (?, ?, ?, ?) ON CONFLICT (sender) DO UPDATE
    SET version = excluded.version, heard_at = excluded.heard_at, lag = excluded.lag
    WHERE excluded.version > version RETURNING 1";

/// Only these columns can change. Each one that is set costs a write to its index.
const CHANGE_ROW: &str = "ON CONFLICT (sender, path) DO UPDATE SET state = excluded.state,
    question_state = excluded.question_state, waiting_for = excluded.waiting_for, decision = excluded.decision,
    millis_to_answer = excluded.millis_to_answer, customer_id = excluded.customer_id, item = excluded.item
    WHERE item != excluded.item";

impl Steps for Update {
    type Output = ();

    async fn run_in(self, object: &Object) -> Result<()> {
        let now = object.edge.now();
        object.prune_tomorrow()?;
        object.write_index(|sql| {
            let (sender, lag) = (json!(self.sender), now.0.saturating_sub(self.changed_at.0));
            if sql
                .run(NOTE_VERSION, &[sender.clone(), json!(self.version), json!(now), json!(lag)])?
                .is_empty()
            {
                return Ok(());
            }
            if self.clears {
                sql.run(
                    "DELETE FROM items WHERE sender = ? AND kind != 'audit'",
                    std::slice::from_ref(&sender),
                )?;
            }
            for (path, row) in self.rows {
                let key = [sender.clone(), path.into()];
                match row {
                    Some(row) => put_row(sql, key, &row)?,
                    None => drop(sql.run("DELETE FROM items WHERE sender = ? AND path = ?", &key)?),
                }
            }
            Ok(())
        })
    }
}

fn put_row(sql: &dyn Sql, key: [Value; 2], row: &Row) -> Result<()> {
    let (columns, values): (Vec<String>, Vec<Value>) = members_of(row).into_iter().unzip();
    let (names, places) = (columns.join(", "), ", ?".repeat(columns.len()));
    let statement =
        format!("INSERT INTO items (sender, path, {names}) VALUES (?, ?{places}) {CHANGE_ROW}");
    sql.run(&statement, &[&key, values.as_slice()].concat()).map(drop)
}

/// Takes an erased customer's name off their audit entries. Their own object clears their other rows.
#[derive(Serialize, Deserialize)]
pub struct ForgetCustomer(pub String);

impl Steps for ForgetCustomer {
    type Output = ();

    async fn run_in(self, object: &Object) -> Result<()> {
        let statement = "UPDATE items INDEXED BY by_customer_id
            SET customer_id = NULL, item = json_set(item, '$.customer_id', NULL, '$.subject', NULL)
            WHERE kind = 'audit' AND customer_id = ?";
        object.query_index::<Value>(statement, &[self.0.into()]).map(drop)
    }
}

impl Object {
    /// A shard has this timer for as long as it has any row. An object without one deletes its tables.
    fn prune_tomorrow(&self) -> Result<()> {
        self.run_with(|tx| {
            if tx.is_empty()? {
                tx.schedule(Job::PruneIndex, tx.now.plus_seconds(DAY))
            } else {
                Ok(())
            }
        })
    }

    /// Deletes old audit entries. Any other row goes when its record does.
    pub fn prune_index(&self) -> Result<()> {
        let ago = |seconds: u64| json!(Instant(self.edge.now().0.saturating_sub(seconds * 1000)));
        let retention = self.edge.company.config.retention_seconds;
        let has_rows = self.write_index(|sql| {
            sql.run("DELETE FROM items WHERE kind = 'audit' AND at <= ?", &[ago(retention)])?;
            sql.run("DELETE FROM senders WHERE heard_at <= ?", &[ago(SENDER_KEPT_SECONDS)])?;
            Ok(!sql
                .run("SELECT 1 FROM items UNION ALL SELECT 1 FROM senders LIMIT 1", &[])?
                .is_empty())
        });
        // After a failure the timer is set too, or the shard would be taken for empty.
        if !matches!(has_rows, Ok(false)) {
            self.prune_tomorrow()?;
        }
        has_rows.map(drop)
    }
}
