// The route that any company's backend gives its edge (docs/backend.md).

import type { DatabaseSync } from "node:sqlite";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Webhook } from "standardwebhooks";
import type { Contact, OutboxRecord, Relationship } from "./records.ts";

const MAX_POST_BYTES = 256 * 1024;

/** The person is waiting for these. */
export interface Calls {
  "customers.find"(data: { contact: Contact }): { customer_ids: string[] };
  "code.send"(data: {
    customer_id: string;
    contact: Contact;
    message: string;
  }): void | Promise<void>;
  "resource.describe"(data: { customer_id: string; identifier: string; locale: string }): {
    description: string | null;
  };
}

/** Each runs once, inside a transaction. They can arrive in any order. */
export interface Events {
  "relationship.created"?(relationship: Relationship): void;
  "relationship.revoked"?(relationship: Relationship): void;
  "question.ended"?(record: OutboxRecord): void;
}

interface Backend {
  /** One of the edge's VXP_BACKEND_SECRETS. */
  secret: string;
  /** The database that the event handlers write to. */
  database: DatabaseSync;
  calls: Calls;
  events: Events;
}

type Handler = (data: unknown) => unknown;

export function backendRoute({ secret, database, ...handlers }: Backend): Hono {
  const webhook = new Webhook(secret);
  const calls = new Map<string, Handler>(Object.entries(handlers.calls));
  const events = new Map<string, Handler>(Object.entries(handlers.events));

  database.exec("CREATE TABLE IF NOT EXISTS handled_events (id TEXT PRIMARY KEY) STRICT");
  const markHandled = database.prepare("INSERT OR IGNORE INTO handled_events VALUES (?)");

  /** An event comes at least once. Its id commits with its effect, so it takes effect only once. */
  function handleOnce(id: string, effect: () => void): void {
    database.exec("BEGIN IMMEDIATE");
    try {
      if (markHandled.run(id).changes > 0) effect();
      database.exec("COMMIT");
    } catch (error) {
      database.exec("ROLLBACK");
      throw error;
    }
  }

  return new Hono().post("/", bodyLimit({ maxSize: MAX_POST_BYTES }), async (c) => {
    let post;
    try {
      post = webhook.verify(await c.req.text(), c.req.header()) as { type: string; data: unknown };
    } catch (error) {
      return c.json(
        { error: "invalid_signature", error_description: (error as Error).message },
        401,
      );
    }
    const { type, data } = post;
    const call = calls.get(type);
    if (call) return Response.json((await call(data)) ?? {});
    const event = events.get(type);
    if (event) handleOnce(c.req.header("webhook-id")!, () => event(data));
    return c.body(null, 204);
  });
}
