import { type Change, KEY_END, type Row, type Storage } from "./storage.ts";

interface Queryable {
  query(sql: string, values?: unknown[]): Promise<{ rows: { key: string; value: string }[] }>;
}

/** What the storage uses of a `Pool` of the `pg` package. */
export interface PostgresPool extends Queryable {
  connect(): Promise<Queryable & { release(destroy?: boolean): void }>;
}

// Two processes that start together would otherwise both create the table, and one would fail.
const CREATE = `
  SELECT pg_advisory_xact_lock(hashtextextended('vxp_agent', 0));
  CREATE TABLE IF NOT EXISTS vxp_agent (key text COLLATE "C" PRIMARY KEY, value text NOT NULL)`;

// A row lock cannot hold a key that is absent. One order of locking rules out a deadlock.
const LOCK = `
  SELECT pg_advisory_xact_lock(lock)
  FROM (SELECT hashtextextended(key, 0) AS lock FROM unnest($1::text[]) AS key ORDER BY 1) AS locks`;

const WRITE = `
  WITH changes AS (SELECT * FROM unnest($1::text[], $2::text[]) AS change (key, value)),
  deleted AS (DELETE FROM vxp_agent WHERE key IN (SELECT key FROM changes WHERE value IS NULL))
  INSERT INTO vxp_agent SELECT key, value FROM changes WHERE value IS NOT NULL
  ON CONFLICT (key) DO UPDATE SET value = excluded.value`;

async function commitOn(client: Queryable, changes: Change[]): Promise<boolean> {
  const keys = changes.map(({ key }) => key);
  // At a stricter level, the read would see the table as it was before the locks were granted.
  await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
  await client.query(LOCK, [keys]);
  const { rows } = await client.query("SELECT key, value FROM vxp_agent WHERE key = ANY($1)", [
    keys,
  ]);
  const stored = new Map(rows.map(({ key, value }) => [key, value]));
  const isAsExpected = changes.every(({ key, expected }) => stored.get(key) === expected);
  const writes = changes.filter(({ expected, value }) => value !== expected);
  if (isAsExpected && writes.length > 0) {
    await client.query(WRITE, [writes.map(({ key }) => key), writes.map(({ value }) => value)]);
  }
  await client.query("COMMIT");
  return isAsExpected;
}

/** Keeps its records in the table `vxp_agent`, which it creates. Any number of servers may share it. */
export function postgresStorage(pool: PostgresPool): Storage {
  let hasTable = false;

  async function prepare(): Promise<void> {
    if (!hasTable) await pool.query(CREATE);
    hasTable = true;
  }

  async function scan(start: string, end: string, limit?: number): Promise<Row[]> {
    await prepare();
    const sql =
      "SELECT key, value FROM vxp_agent WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
    return (await pool.query(sql, [start, end, limit])).rows.map(({ key, value }) => [key, value]);
  }

  return {
    get: async (key) => (await scan(key, `${key}\x01`))[0]?.[1],
    list: async (prefix, limit) =>
      (await scan(prefix, prefix + KEY_END, limit)).map(([, value]) => value),
    scan,
    async commit(changes) {
      await prepare();
      const client = await pool.connect();
      try {
        const committed = await commitOn(client, changes);
        client.release();
        return committed;
      } catch (error) {
        // Closing the connection rolls its transaction back.
        client.release(true);
        throw error;
      }
    },
  };
}
