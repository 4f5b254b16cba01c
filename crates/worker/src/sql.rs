//! The core's store on an object's SQLite. Reading creates nothing: tables come with the first write.

use serde::Serialize;
use serde_json::Value;
use serde_wasm_bindgen::Serializer;
use std::ops::Range;

use vxp_relationship::error::{Error, Result};
use vxp_relationship::store::{Order, Store};
use wasm_bindgen::{JsCast, JsValue};

use crate::platform::{Row, Sql, thrown};

/// Entry N takes a database from version N to N + 1. A released entry never changes.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE schema (version INTEGER NOT NULL);
    INSERT INTO schema VALUES (0);
    CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"];
const NO_TABLES: u32 = 0;

const SET_VERSION: &str = "UPDATE schema SET version = ?";
const GET: &str = "SELECT value FROM records WHERE key = ?";
const PUT: &str = "INSERT OR REPLACE INTO records VALUES (?, ?)";
const DELETE: &str = "DELETE FROM records WHERE key = ?";
const SCAN: &str = "SELECT * FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?";
const SCAN_BACK: &str =
    "SELECT * FROM records WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?";
const HAS_SCHEMA: &str = "SELECT 1 FROM sqlite_master WHERE name = 'schema'";
const VERSION: &str = "SELECT version FROM schema";

pub struct SqlStore {
    sql: Sql,
    schema: u32,
}

impl SqlStore {
    /// Opens the store. Call it inside a transaction, since it may migrate. `known_schema` saves
    /// looking it up.
    pub fn open(sql: Sql, known_schema: Option<u32>) -> Result<Self> {
        let mut store = Self { sql, schema: known_schema.unwrap_or(NO_TABLES) };
        if known_schema.is_none() && store.select(HAS_SCHEMA, &[])?.len() > 0 {
            store.schema =
                store.select(VERSION, &[])?.next().map_or(NO_TABLES, |row| row.version());
            store.migrate()?;
        }
        Ok(store)
    }

    pub fn schema(&self) -> u32 {
        self.schema
    }

    fn migrate(&mut self) -> Result<()> {
        let newer = || Error::internal("this object was written by a newer release");
        for migration in MIGRATIONS.get(self.schema as usize..).ok_or_else(newer)? {
            self.execute(migration, &[])?;
            self.schema += 1;
            self.execute(SET_VERSION, &[self.schema.into()])?;
        }
        Ok(())
    }

    fn execute(&self, query: &str, bindings: &[JsValue]) -> Result<()> {
        self.sql.exec(query, bindings).map(drop).map_err(thrown)
    }

    fn select(
        &self,
        query: &str,
        bindings: &[JsValue],
    ) -> Result<impl ExactSizeIterator<Item = Row> + use<>> {
        let cursor = self.sql.exec(query, bindings);
        let rows = cursor.and_then(|cursor| cursor.rows()).map_err(thrown)?;
        Ok(rows.into_iter().map(JsCast::unchecked_into))
    }
}

impl Store for SqlStore {
    fn get(&self, key: &str) -> Result<Option<String>> {
        if self.schema == NO_TABLES {
            return Ok(None);
        }
        Ok(self.select(GET, &[key.into()])?.next().map(|row| row.value()))
    }

    fn put(&mut self, key: &str, value: &str) -> Result<()> {
        self.migrate()?;
        self.execute(PUT, &[key.into(), value.into()])
    }

    fn delete(&mut self, key: &str) -> Result<()> {
        if self.schema == NO_TABLES {
            return Ok(());
        }
        self.execute(DELETE, &[key.into()])
    }

    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        if self.schema == NO_TABLES {
            return Ok(Vec::new());
        }
        let query = match order {
            Order::Ascending => SCAN,
            Order::Descending => SCAN_BACK,
        };
        let rows = self.select(query, &[keys.start.into(), keys.end.into(), limit.into()])?;
        Ok(rows.map(|row| (row.key(), row.value())).collect())
    }

    fn size_in_bytes(&self) -> Result<u64> {
        Ok(self.sql.database_size() as u64)
    }
}

impl vxp_service::host::Sql for Sql {
    fn run(&self, statement: &str, values: &[Value]) -> Result<Vec<Value>> {
        let to_js = |value: &Value| value.serialize(&Serializer::json_compatible());
        let bindings =
            values.iter().map(to_js).collect::<Result<Vec<_>, _>>().map_err(Error::internal)?;
        let rows =
            self.exec(statement, &bindings).and_then(|cursor| cursor.rows()).map_err(thrown)?;
        serde_wasm_bindgen::from_value(rows.into()).map_err(Error::internal)
    }
}
