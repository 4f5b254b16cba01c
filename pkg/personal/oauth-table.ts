// As much of a KV namespace as the OAuth provider uses, kept in the object's own database. So the project
// needs no namespace, and a revoked token stops working at once.

type Row = { key: string; value: string };

const now = () => Date.now() / 1000;

export class OAuthTable {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec("CREATE TABLE IF NOT EXISTS oauth (key TEXT PRIMARY KEY, value TEXT, expiry REAL)");
  }

  async get(key: string, options?: { type?: string }): Promise<unknown> {
    const query = "SELECT value FROM oauth WHERE key = ? AND (expiry IS NULL OR expiry > ?)";
    const [row] = this.#sql.exec<Row>(query, key, now()).toArray();
    if (!row) return null;
    return options?.type === "json" ? JSON.parse(row.value) : row.value;
  }

  async put(key: string, value: string, options: KVNamespacePutOptions = {}): Promise<void> {
    const { expiration = null, expirationTtl } = options;
    const expiry = expirationTtl ? now() + expirationTtl : expiration;
    this.#sql.exec("DELETE FROM oauth WHERE expiry <= ?", now());
    this.#sql.exec("REPLACE INTO oauth VALUES (?, ?, ?)", key, value, expiry);
  }

  async delete(key: string): Promise<void> {
    this.#sql.exec("DELETE FROM oauth WHERE key = ?", key);
  }

  /** One person's records always fit on one page. */
  async list({ prefix = "" }: { prefix?: string }) {
    const query =
      "SELECT key FROM oauth WHERE instr(key, ?) = 1 AND (expiry IS NULL OR expiry > ?)";
    const rows = this.#sql.exec<Row>(query, prefix, now()).toArray();
    return { keys: rows.map(({ key }) => ({ name: key })), list_complete: true };
  }
}
