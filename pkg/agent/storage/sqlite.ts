import { commitTo, type Storage, type Table } from "./storage.ts";

/** What `DatabaseSync` of `node:sqlite` and `better-sqlite3` have in common. */
export interface SqliteDatabase {
  exec(sql: string): unknown;
  prepare(sql: string): {
    all(...values: (string | number)[]): unknown[];
    run(...values: string[]): unknown;
  };
}

/** Keeps its records in the table `vxp_agent`. Several processes may share the file. */
export function sqliteStorage(database: SqliteDatabase): Storage {
  database.exec(`
    PRAGMA busy_timeout = 5000;
    CREATE TABLE IF NOT EXISTS vxp_agent (key TEXT PRIMARY KEY, value TEXT NOT NULL)`);
  const select = database.prepare("SELECT value FROM vxp_agent WHERE key BETWEEN ? AND ? LIMIT ?");
  const upsert = database.prepare("INSERT OR REPLACE INTO vxp_agent VALUES (?, ?)");
  const remove = database.prepare("DELETE FROM vxp_agent WHERE key = ?");
  const between = (first: string, last: string, limit = -1) =>
    select.all(first, last, limit).map((row) => (row as { value: string }).value);
  const table: Table = {
    get: (key) => between(key, key)[0],
    set: (key, value) => upsert.run(key, value),
    delete: (key) => remove.run(key),
  };
  return {
    get: table.get,
    list: (prefix, limit) => between(prefix, `${prefix}\x7f`, limit),
    commit(changes) {
      database.exec("BEGIN IMMEDIATE");
      try {
        const committed = commitTo(table, changes);
        database.exec("COMMIT");
        return committed;
      } catch (error) {
        database.exec("ROLLBACK");
        throw error;
      }
    },
  };
}
