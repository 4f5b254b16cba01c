// What the company has put to its customers' agents, and how each ended.

import { randomUUID } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import {
  CompanyApiError,
  type CompanyClient,
  type Events,
  type JsonObject,
  type NewRequest,
} from "vxp-relationship/company";
import type { SentRequest } from "./records.ts";

export class Requests {
  readonly #database: DatabaseSync;
  readonly #api: CompanyClient;

  readonly events: Events = {
    "question.ended": ({ metadata, question }) => {
      if (question) this.#end(metadata, question.state, question.decision);
    },
    "operation.finished": ({ metadata, state, reason }) =>
      this.#end(metadata, state, reason ?? null),
  };

  constructor(database: DatabaseSync, api: CompanyClient) {
    this.#database = database;
    this.#api = api;
    database.exec(`CREATE TABLE IF NOT EXISTS requests (
      id TEXT PRIMARY KEY, relationship_id TEXT NOT NULL, kind TEXT NOT NULL,
      target_id TEXT NOT NULL, body TEXT NOT NULL,
      outbox_id TEXT, state TEXT NOT NULL DEFAULT 'open', outcome TEXT
    ) STRICT`);
  }

  /** The requests sent through one relationship, oldest first. */
  through(relationshipId: string): SentRequest[] {
    return this.#database
      .prepare(
        `SELECT id, relationship_id, kind, target_id, outbox_id, state, outcome
        FROM requests WHERE relationship_id = ? ORDER BY rowid`,
      )
      .all(relationshipId) as SentRequest[];
  }

  /** While the same request is open, this repeats its idempotency key, and sends nothing new. */
  async send(relationshipId: string, request: NewRequest): Promise<void> {
    const id = this.#open(relationshipId, request);
    const metadata = { request: id };
    try {
      const options = { relationshipId, idempotencyKey: id };
      const { outbox_id } = await this.#api.send({ ...request, metadata }, options);
      this.#database.prepare("UPDATE requests SET outbox_id = ? WHERE id = ?").run(outbox_id, id);
    } catch (error) {
      // After any error but a refusal, the request may have been sent. It stays open so that it can be
      // repeated.
      if (!(error instanceof CompanyApiError) || error.status >= 500) throw error;
      this.#end(metadata, "refused", String(error.body.reason ?? error.code));
    }
  }

  /**
   * Stores a request before it is sent, because the event with the answer can arrive before the call
   * returns.
   */
  #open(relationshipId: string, request: NewRequest): string {
    const body = JSON.stringify(request);
    const open = this.#database
      .prepare("SELECT id FROM requests WHERE relationship_id = ? AND body = ? AND state = 'open'")
      .get(relationshipId, body);
    if (open) return String(open.id);
    const id = randomUUID();
    this.#database
      .prepare(
        "INSERT INTO requests (id, relationship_id, kind, target_id, body) VALUES (?, ?, ?, ?, ?)",
      )
      .run(
        id,
        relationshipId,
        request.parameters ? "proposal" : "question",
        request.target.id,
        body,
      );
    return id;
  }

  #end(metadata: JsonObject | null, state: string, outcome: string | null): void {
    this.#database
      .prepare("UPDATE requests SET state = ?, outcome = ? WHERE id = ?")
      .run(state, outcome, String(metadata?.request));
  }
}
