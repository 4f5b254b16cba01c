// The company's own copy of its customers' relationships, kept up by the edge's events.

import type { DatabaseSync } from "node:sqlite";
import type { CompanyClient, Events, Relationship } from "vxp-relationship/company";

/** Tells the customer how to keep a relationship that is about to expire. */
type Remind = (relationship: Relationship) => void | Promise<void>;

export class Relationships {
  readonly #database: DatabaseSync;
  readonly #api: CompanyClient;
  readonly #remind: Remind;

  readonly events: Events = {
    "relationship.created": (relationship) => this.#save(relationship),
    "relationship.revoked": (relationship) => this.#save(relationship),
    "relationship.expired": (relationship) => this.#save(relationship),
    "relationship.expiring": (relationship) => {
      if (this.#hasEnded(relationship)) return;
      // The text is a courtesy, so one that fails is not sent again.
      Promise.resolve(this.#remind(relationship)).catch(console.error);
    },
  };

  constructor(database: DatabaseSync, api: CompanyClient, remind: Remind) {
    this.#database = database;
    this.#api = api;
    this.#remind = remind;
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

  #hasEnded({ relationship_id }: Relationship): boolean {
    return (this.get(relationship_id)?.state ?? "active") !== "active";
  }

  /** "Created" may arrive after "revoked" or "expired", and must not undo it. */
  #save(relationship: Relationship): void {
    this.#database
      .prepare(
        `INSERT INTO relationships VALUES (?, ?, ?) ON CONFLICT DO UPDATE
        SET state = excluded.state, record = excluded.record WHERE state = 'active'`,
      )
      .run(relationship.relationship_id, relationship.state, JSON.stringify(relationship));
  }
}
