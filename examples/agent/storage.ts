// The agent's memory, in its Durable Object's SQLite.

import type { Peer } from "./protocol.ts";
import type { LinkView, Message } from "./views.ts";

export interface Link extends Peer, Pick<LinkView, "id" | "state" | "consent" | "relationship"> {
  /** Times are Unix seconds. */
  device: { code: string; interval: number; expires_at: number };
}

export class Storage {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec(`
      CREATE TABLE IF NOT EXISTS pseudonyms (issuer TEXT PRIMARY KEY, subject TEXT NOT NULL);
      CREATE TABLE IF NOT EXISTS links (id TEXT PRIMARY KEY, record TEXT NOT NULL);
      CREATE TABLE IF NOT EXISTS messages (
        link_id TEXT NOT NULL REFERENCES links ON DELETE CASCADE, id TEXT NOT NULL,
        record TEXT NOT NULL, PRIMARY KEY (link_id, id)
      )`);
  }

  pseudonym(issuer: string): string {
    this.#sql.exec("INSERT OR IGNORE INTO pseudonyms VALUES (?, ?)", issuer, crypto.randomUUID());
    return String(
      this.#sql.exec("SELECT subject FROM pseudonyms WHERE issuer = ?", issuer).one().subject,
    );
  }

  /** Newest first. */
  links(): Link[] {
    return this.#records("SELECT record FROM links ORDER BY rowid DESC");
  }

  link(id: string): Link | undefined {
    return this.#records<Link>("SELECT record FROM links WHERE id = ?", id)[0];
  }

  addLink(link: Link): void {
    this.#sql.exec("INSERT INTO links VALUES (?, ?)", link.id, JSON.stringify(link));
  }

  /** A patch, because the link may have changed or gone while a company was being called. */
  updateLink(id: string, patch: Partial<Link>): void {
    this.#sql.exec(
      "UPDATE links SET record = json_patch(record, ?) WHERE id = ?",
      JSON.stringify(patch),
      id,
    );
  }

  deleteLink(id: string): void {
    this.#sql.exec("DELETE FROM links WHERE id = ?", id);
  }

  /** Oldest first. */
  messages(linkId: string): Message[] {
    return this.#records("SELECT record FROM messages WHERE link_id = ? ORDER BY rowid", linkId);
  }

  /** False if that id was there already. */
  addMessage(linkId: string, message: Message): boolean {
    const insert = "INSERT OR IGNORE INTO messages VALUES (?, ?, ?) RETURNING record";
    return this.#records(insert, linkId, message.id, JSON.stringify(message)).length > 0;
  }

  updateMessage(linkId: string, message: Message): void {
    const update = "UPDATE messages SET record = ? WHERE link_id = ? AND id = ?";
    this.#sql.exec(update, JSON.stringify(message), linkId, message.id);
  }

  #records<T>(query: string, ...values: string[]): T[] {
    const rows = this.#sql.exec<{ record: string }>(query, ...values).toArray();
    return rows.map(({ record }) => JSON.parse(record));
  }
}
