// The operations that wait for the staff's decision (O5).

import type { DatabaseSync } from "node:sqlite";
import type { CompanyClient, Events, Operation } from "vxp-relationship/company";

export class Reviews {
  readonly #database: DatabaseSync;
  readonly #api: CompanyClient;

  readonly events: Events = {
    "operation.review_required": (operation) => this.#save(operation),
    "operation.finished": (operation) => this.#save(operation),
  };

  constructor(database: DatabaseSync, api: CompanyClient) {
    this.#database = database;
    this.#api = api;
    database.exec(`CREATE TABLE IF NOT EXISTS reviews (
      operation_id TEXT PRIMARY KEY, waiting INTEGER NOT NULL, record TEXT NOT NULL
    ) STRICT`);
  }

  /** The operations that await review, oldest first. */
  waiting(): Operation[] {
    return this.#database
      .prepare("SELECT record FROM reviews WHERE waiting ORDER BY rowid")
      .all()
      .map(({ record }) => JSON.parse(String(record)));
  }

  /** The digest ties the decision to the terms that the reviewer was shown. */
  async decide(shown: Operation, decision: "approved" | "denied", role: string): Promise<void> {
    const { operation_id, terms_digest } = shown;
    this.#save(await this.#api.review(operation_id, { decision, terms_digest, role }));
  }

  /** "Review required" may arrive after "finished", and must not bring the review back. */
  #save(operation: Operation): void {
    this.#database
      .prepare(
        `INSERT INTO reviews VALUES (?, ?, ?) ON CONFLICT DO UPDATE
        SET waiting = excluded.waiting, record = excluded.record WHERE waiting`,
      )
      .run(
        operation.operation_id,
        Number(operation.waiting_for === "review"),
        JSON.stringify(operation),
      );
  }
}
