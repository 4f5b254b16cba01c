// A company's customers, and the two calls by which the hosted pages identify one.

import type { DatabaseSync } from "node:sqlite";
import type { Calls } from "vxp-relationship/company";
import type { Customer } from "./records.ts";

/** Hands a text to the company's SMS or email provider. */
export type SendText = (to: string, text: string) => void | Promise<void>;

const COUNTRY_CODE = "+1";

export class Customers {
  readonly #database: DatabaseSync;

  constructor(database: DatabaseSync, initial: Customer[]) {
    this.#database = database;
    database.exec(`CREATE TABLE IF NOT EXISTS customers (
      id TEXT PRIMARY KEY, name TEXT NOT NULL, phone TEXT NOT NULL, email TEXT NOT NULL
    ) STRICT`);
    for (const customer of initial) this.add(customer);
  }

  add(customer: Customer): void {
    this.#database
      .prepare("INSERT OR IGNORE INTO customers VALUES (:id, :name, :phone, :email)")
      .run(customer);
  }

  get(id: string): Customer | undefined {
    return this.#database.prepare("SELECT * FROM customers WHERE id = ?").get(id) as
      Customer | undefined;
  }

  signInCalls(sendText: SendText): Calls {
    // People type a phone with its country code or without, and with a plus, 00 or neither.
    const find = this.#database.prepare(`SELECT id FROM customers
      WHERE email = :value OR phone IN (:value, '+' || :value, :country || :value)`);
    return {
      "customers.find": ({ contact }) => ({
        customer_ids: find
          .all({
            value: contact.kind === "phone" ? contact.value.replace(/^00/, "+") : contact.value,
            country: COUNTRY_CODE,
          })
          .map(({ id }) => String(id)),
      }),
      // The code goes to the channel on file, never to what the visitor typed.
      "code.send": async ({ customer_id, contact, message }) => {
        const customer = this.get(customer_id);
        if (customer) await sendText(customer[contact.kind], message);
      },
    };
  }
}
