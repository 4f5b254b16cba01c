// The store's orders: what it asks about one, what an answer does, and how its delivery is moved.

import type { DatabaseSync } from "node:sqlite";
import type { Events, JsonObject, NewRequest } from "vxp-relationship/company";
import type { Changeable, Owned } from "../company/changes.ts";
import { addDays, dayInWords, isDay, today } from "../company/days.ts";
import { FREIGHT_ITEMS, ORDERS } from "./data.ts";
import config from "./vxp.config.json" with { type: "json" };

const FRAUD_CHECK = "alerta.confirmar_o_bloquear";
const USUAL_DAYS_AHEAD = 7;
const MAX_DAYS_AHEAD = 60;
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export interface Order extends Owned {
  items: string;
  items_es: string;
  total_cents: number;
  delivery_date: string;
  status: "placed" | "confirmed" | "held";
}

export const priceOf = (order: Order) => dollars.format(order.total_cents / 100);
export const daysAhead = (days: number) => addDays(today(config.company.time_zone), days);

export function fraudCheck(order: Order): NewRequest {
  return {
    action: FRAUD_CHECK,
    target: { id: order.id, customer_id: order.customer_id },
    summary: `Order ${order.id} looks unusual: ${order.items} for ${priceOf(order)}. Is it yours?`,
  };
}

export function deliveryProposal({ id, customer_id }: Order, day: string): NewRequest {
  return {
    action: "despacho.proponer_cambio",
    target: { id, customer_id },
    parameters: { delivery_date: day },
  };
}

export class Orders implements Changeable<Order> {
  readonly #database: DatabaseSync;

  readonly events: Events = {
    "question.ended": ({ action, target, question }) => {
      if (action !== FRAUD_CHECK || question?.state !== "answered") return;
      this.#database
        .prepare("UPDATE orders SET status = ? WHERE id = ? AND customer_id = ?")
        .run(
          question.decision === "confirmar" ? "confirmed" : "held",
          target.id,
          target.customer_id,
        );
    },
  };

  constructor(database: DatabaseSync) {
    this.#database = database;
    database.exec(`CREATE TABLE IF NOT EXISTS orders (
      id TEXT PRIMARY KEY, customer_id TEXT NOT NULL REFERENCES customers,
      items TEXT NOT NULL, items_es TEXT NOT NULL, total_cents INTEGER NOT NULL,
      delivery_date TEXT NOT NULL, status TEXT NOT NULL, version INTEGER NOT NULL
    ) STRICT`);
    for (const order of ORDERS) this.add(order);
  }

  add(order: (typeof ORDERS)[number]): void {
    const insert = this.#database.prepare(`INSERT OR IGNORE INTO orders
      VALUES (:id, :customer_id, :items, :items_es, :total_cents, :day, 'placed', 1)`);
    insert.run({ ...order, day: daysAhead(USUAL_DAYS_AHEAD) });
  }

  get(id: string): Order | undefined {
    return this.#database.prepare("SELECT * FROM orders WHERE id = ?").get(id) as Order | undefined;
  }

  of(customerId: string): Order[] {
    return this.#database
      .prepare("SELECT * FROM orders WHERE customer_id = ? ORDER BY id")
      .all(customerId) as unknown as Order[];
  }

  /** Puts the customer's orders back as they began. */
  reset(customerId: string): void {
    this.#database
      .prepare(
        `UPDATE orders SET status = 'placed', delivery_date = ?, version = version + 1
        WHERE customer_id = ?`,
      )
      .run(daysAhead(USUAL_DAYS_AHEAD), customerId);
  }

  describe({ id, items, items_es }: Order, locale: string): string {
    return locale.startsWith("es") ? `Pedido ${id}: ${items_es}` : `Order ${id}: ${items}`;
  }

  quote(order: Order, { delivery_date }: JsonObject) {
    if (!isDay(delivery_date)) return { refused: "invalid_delivery_date" };
    if (delivery_date < daysAhead(1) || delivery_date > daysAhead(MAX_DAYS_AHEAD)) {
      return { refused: "delivery_date_out_of_range" };
    }
    const instead =
      delivery_date === order.delivery_date ? "" : ` instead of ${dayInWords(order.delivery_date)}`;
    return {
      summary: `Deliver order ${order.id} on ${dayInWords(delivery_date)}${instead}, at no charge.`,
      terms: { order_ref: order.id, delivery_date, total: 0 },
      read_back_terms: ["delivery_date"],
      review_required: FREIGHT_ITEMS.includes(order.items),
    };
  }

  apply(order: Order, terms: JsonObject): void {
    this.#database
      .prepare("UPDATE orders SET delivery_date = ?, version = version + 1 WHERE id = ?")
      .run(String(terms.delivery_date), order.id);
  }
}
