//! An index shard's SQLite, in memory.

use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, params_from_iter};
use serde_json::{Map, Value, json};
use vxp_relationship::error::Result;
use vxp_service::host::Sql;

pub struct Database(Connection);

impl Default for Database {
    fn default() -> Self {
        Self(Connection::open_in_memory().unwrap())
    }
}

impl Database {
    pub fn transaction(&self, body: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        let transaction = self.0.unchecked_transaction().unwrap();
        body(self)?;
        transaction.commit().unwrap();
        Ok(())
    }

    pub fn holds(&self, text: &str) -> bool {
        let tables = self.run("SELECT name FROM sqlite_master WHERE type = 'table'", &[]).unwrap();
        tables.iter().any(|table| {
            let rows = self.run(&format!("SELECT * FROM {}", table["name"]), &[]).unwrap();
            json!(rows).to_string().contains(text)
        })
    }
}

impl Sql for Database {
    fn run(&self, statement: &str, values: &[Value]) -> Result<Vec<Value>> {
        // On Cloudflare every number is bound as a double.
        let cells = values.iter().map(|value| match value {
            Value::Null => Cell::Null,
            Value::String(text) => Cell::Text(text.clone()),
            number => Cell::Real(number.as_f64().unwrap()),
        });
        let mut statement = self.0.prepare_cached(statement).unwrap();
        let names: Vec<String> = statement.column_names().into_iter().map(str::to_owned).collect();
        let rows = statement.query_map(params_from_iter(cells), |row| {
            let cell = |index| match row.get_ref_unwrap(index) {
                ValueRef::Integer(number) => json!(number),
                ValueRef::Real(number) => json!(number),
                ValueRef::Text(text) => json!(str::from_utf8(text).unwrap()),
                ValueRef::Null | ValueRef::Blob(_) => Value::Null,
            };
            Ok(names.iter().cloned().zip((0..).map(cell)).collect::<Map<_, _>>().into())
        });
        Ok(rows.unwrap().map(|row| row.unwrap()).collect())
    }
}
