//! The core's store on an object's SQLite. Reading creates nothing: tables come with the first write.

use std::ops::Range;
use std::thread::LocalKey;

use js_sys::JsString;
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

// Kept as JavaScript strings, to save decoding each of them at every use.
thread_local! {
    static GET: JsString = "SELECT value FROM records WHERE key = ?".into();
    static PUT: JsString = "INSERT OR REPLACE INTO records VALUES (?, ?)".into();
    static DELETE: JsString = "DELETE FROM records WHERE key = ?".into();
    static SCAN: JsString = "SELECT * FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?".into();
    static SCAN_BACK: JsString = "SELECT * FROM records WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?".into();
    static HAS_SCHEMA: JsString = "SELECT 1 FROM sqlite_master WHERE name = 'schema'".into();
    static VERSION: JsString = "SELECT version FROM schema".into();
}

type Query = &'static LocalKey<JsString>;

pub struct SqlStore {
    sql: Sql,
    schema: u32,
}

impl SqlStore {
    /// Call it inside a transaction, since it may migrate. `known_schema` saves looking it up.
    pub fn open(sql: Sql, known_schema: Option<u32>) -> Result<Self> {
        let mut store = Self { sql, schema: known_schema.unwrap_or(NO_TABLES) };
        if known_schema.is_none() && store.select(&HAS_SCHEMA, &[])?.len() > 0 {
            store.schema =
                store.select(&VERSION, &[])?.next().map_or(NO_TABLES, |row| row.version());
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
            self.execute(&(*migration).into(), &[])?;
            self.schema += 1;
            self.execute(&SET_VERSION.into(), &[self.schema.into()])?;
        }
        Ok(())
    }

    fn execute(&self, query: &JsString, bindings: &[JsValue]) -> Result<()> {
        self.sql.exec(query, bindings).map(drop).map_err(thrown)
    }

    fn select(
        &self,
        query: Query,
        bindings: &[JsValue],
    ) -> Result<impl ExactSizeIterator<Item = Row> + use<>> {
        let cursor = query.with(|query| self.sql.exec(query, bindings));
        let rows = cursor.and_then(|cursor| cursor.rows()).map_err(thrown)?;
        Ok(rows.into_iter().map(JsCast::unchecked_into))
    }
}

impl Store for SqlStore {
    fn get(&self, key: &str) -> Result<Option<String>> {
        if self.schema == NO_TABLES {
            return Ok(None);
        }
        Ok(self.select(&GET, &[key.into()])?.next().map(|row| row.value()))
    }

    fn put(&mut self, key: &str, value: &str) -> Result<()> {
        self.migrate()?;
        PUT.with(|put| self.execute(put, &[key.into(), value.into()]))
    }

    fn delete(&mut self, key: &str) -> Result<()> {
        if self.schema == NO_TABLES {
            return Ok(());
        }
        DELETE.with(|delete| self.execute(delete, &[key.into()]))
    }

    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        if self.schema == NO_TABLES {
            return Ok(Vec::new());
        }
        let query = match order {
            Order::Ascending => &SCAN,
            Order::Descending => &SCAN_BACK,
        };
        let rows = self.select(query, &[keys.start.into(), keys.end.into(), limit.into()])?;
        Ok(rows.map(|row| (row.key(), row.value())).collect())
    }

    fn size_in_bytes(&self) -> Result<u64> {
        Ok(self.sql.database_size() as u64)
    }
}
