import { commitTo, KEY_END, type Row, type Storage, type Table } from "./storage.ts";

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
  const select = database.prepare(
    "SELECT key, value FROM vxp_agent WHERE key >= ? AND key < ? ORDER BY key LIMIT ?",
  );
  const upsert = database.prepare("INSERT OR REPLACE INTO vxp_agent VALUES (?, ?)");
  const remove = database.prepare("DELETE FROM vxp_agent WHERE key = ?");
  const scan = (start: string, end: string, limit = -1) =>
    (select.all(start, end, limit) as { key: string; value: string }[]).map(
      ({ key, value }): Row => [key, value],
    );
  const table: Table = {
    get: (key) => scan(key, `${key}\x01`)[0]?.[1],
    set: (key, value) => upsert.run(key, value),
    delete: (key) => remove.run(key),
  };
  return {
    get: table.get,
    list: (prefix, limit) => scan(prefix, prefix + KEY_END, limit).map(([, value]) => value),
    scan,
    commit(changes) {
      database.exec("BEGIN IMMEDIATE");
      try {
        const committed = commitTo(table, changes);
        database.exec("COMMIT");
        return committed;
      } catch (error) {
        try {
          database.exec("ROLLBACK");
        } catch {
          // On a full disk SQLite has rolled back by itself. This second error would hide the cause.
        }
        throw error;
      }
    },
  };
}
