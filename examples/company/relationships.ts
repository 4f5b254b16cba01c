// The company's own copy of its customers' relationships, kept up by the edge's events.

import type { DatabaseSync } from "node:sqlite";
import type { CompanyClient, Events, Relationship } from "vxp-relationship/company";

export class Relationships {
  readonly #database: DatabaseSync;
  readonly #api: CompanyClient;

  readonly events: Events = {
    "relationship.created": (relationship) => this.#save(relationship),
    "relationship.revoked": (relationship) => this.#save(relationship),
  };

  constructor(database: DatabaseSync, api: CompanyClient) {
    this.#database = database;
    this.#api = api;
    database.exec(`CREATE TABLE IF NOT EXISTS relationships (
      id TEXT PRIMARY KEY, state TEXT NOT NULL, record TEXT NOT NULL
    ) STRICT`);
  }

  get(id: string): Relationship | undefined {
    const row = this.#database.prepare("SELECT record FROM relationships WHERE id = ?").get(id);
    return row && JSON.parse(String(row.record));
  }

  /** Revokes a relationship because the person asked for it. */
  async revoke({ customer_id, relationship_id }: Relationship): Promise<void> {
    const { relationships } = await this.#api.revokeForPerson(customer_id, relationship_id, {
      whole_agent: true,
    });
    for (const relationship of relationships) this.#save(relationship);
  }

  /** "Created" may arrive after "revoked", and must not undo it. */
  #save(relationship: Relationship): void {
    this.#database
      .prepare(
        `INSERT INTO relationships VALUES (?, ?, ?) ON CONFLICT DO UPDATE
        SET state = excluded.state, record = excluded.record WHERE state = 'active'`,
      )
      .run(relationship.relationship_id, relationship.state, JSON.stringify(relationship));
  }
}
