import type { DatabaseSync } from "node:sqlite";
import type { Calls } from "../company/backend.ts";
import { ORDERS } from "./data.ts";
import type { Order } from "./records.ts";

export class Orders {
  readonly #database: DatabaseSync;

  readonly calls: Pick<Calls, "resource.describe"> = {
    "resource.describe": ({ customer_id, identifier, locale }) => {
      const order = this.get(identifier);
      // O3: someone else's order and a missing one get the same answer.
      if (order?.customer_id !== customer_id) return { description: null };
      const spanish = locale.startsWith("es");
      return {
        description: spanish
          ? `Pedido ${order.id}: ${order.items_es}`
          : `Order ${order.id}: ${order.items}`,
      };
    },
  };

  constructor(database: DatabaseSync) {
    this.#database = database;
    database.exec(`CREATE TABLE IF NOT EXISTS orders (
      id TEXT PRIMARY KEY, customer_id TEXT NOT NULL REFERENCES customers,
      items TEXT NOT NULL, items_es TEXT NOT NULL, total_cents INTEGER NOT NULL,
      delivery_date TEXT NOT NULL, status TEXT NOT NULL
    ) STRICT`);
    const insert = database.prepare(`INSERT OR IGNORE INTO orders
      VALUES (:id, :customer_id, :items, :items_es, :total_cents, date('now', '+7 days'), 'placed')`);
    for (const order of ORDERS) insert.run(order);
  }

  get(id: string): Order | undefined {
    return this.#database.prepare("SELECT * FROM orders WHERE id = ?").get(id) as Order | undefined;
  }

  of(customerId: string): Order[] {
    return this.#database
      .prepare("SELECT * FROM orders WHERE customer_id = ? ORDER BY id")
      .all(customerId) as Order[];
  }

  setStatus(id: string, status: Order["status"]): void {
    this.#database.prepare("UPDATE orders SET status = ? WHERE id = ?").run(status, id);
  }
}
