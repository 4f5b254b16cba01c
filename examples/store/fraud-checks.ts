// Asks a customer's agent about an unusual order, and acts on the answer.

import { randomUUID } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { type CompanyApi, Refusal } from "../company/api.ts";
import type { Events } from "../company/backend.ts";
import type { Orders } from "./orders.ts";
import type { FraudCheck, Order } from "./records.ts";

const ACTION = "alerta.confirmar_o_bloquear";
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export class FraudChecks {
  readonly #database: DatabaseSync;
  readonly #api: CompanyApi;
  readonly #orders: Orders;

  readonly events: Events = {
    "question.ended": ({ action, target, metadata, question }) => {
      if (action !== ACTION || !question) return;
      this.#end(String(metadata?.check_id), question.state, question.decision);
      if (question.state !== "answered") return;
      if (this.#orders.get(target.id)?.customer_id !== target.customer_id) return;
      this.#orders.setStatus(target.id, question.decision === "confirmar" ? "confirmed" : "held");
    },
  };

  constructor(database: DatabaseSync, api: CompanyApi, orders: Orders) {
    this.#database = database;
    this.#api = api;
    this.#orders = orders;
    database.exec(`CREATE TABLE IF NOT EXISTS fraud_checks (
      id TEXT PRIMARY KEY, order_id TEXT NOT NULL REFERENCES orders,
      relationship_id TEXT NOT NULL, state TEXT NOT NULL, outcome TEXT
    ) STRICT`);
  }

  /** Oldest first. */
  through(relationshipId: string): FraudCheck[] {
    return this.#database
      .prepare("SELECT * FROM fraud_checks WHERE relationship_id = ? ORDER BY rowid")
      .all(relationshipId) as FraudCheck[];
  }

  /** Asking again while a check is open repeats its idempotency key, so it sends nothing new. */
  async ask(order: Order, relationshipId: string): Promise<void> {
    const open = this.through(relationshipId).find(
      (it) => it.order_id === order.id && it.state === "open",
    );
    const id = open?.id ?? randomUUID();
    // Stored first: the event with the answer can arrive before the call returns.
    this.#database
      .prepare("INSERT OR IGNORE INTO fraud_checks VALUES (?, ?, ?, 'open', NULL)")
      .run(id, order.id, relationshipId);
    try {
      await this.#api.send(relationshipId, id, {
        action: ACTION,
        target: { id: order.id, customer_id: order.customer_id },
        summary: `Order ${order.id} looks unusual: ${order.items} for ${dollars.format(order.total_cents / 100)}. Is it yours?`,
        metadata: { check_id: id },
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#end(id, "refused", error.code);
    }
  }

  #end(id: string, state: FraudCheck["state"], outcome: string | null): void {
    this.#database
      .prepare("UPDATE fraud_checks SET state = ?, outcome = ? WHERE id = ?")
      .run(state, outcome, id);
  }
}
