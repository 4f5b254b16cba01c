// What any company's backend needs, whatever it sells. It knows the edge only through
// vxp-relationship/company.

import { DatabaseSync } from "node:sqlite";
import { Hono } from "hono";
import { createBackendHandler, createCompanyClient, type Events } from "vxp-relationship/company";
import { type Changeable, changeCalls, type Owned } from "./changes.ts";
import { Customers, type SendText } from "./customers.ts";
import { eachEventOnce } from "./database.ts";
import { dayInWords } from "./days.ts";
import type { Customer } from "./records.ts";
import { Relationships } from "./relationships.ts";
import { Requests } from "./requests.ts";
import { Reviews } from "./reviews.ts";

/** How long a write waits for another program that has the file open. */
const BUSY_TIMEOUT_MS = 5000;

export interface Settings {
  databaseFile: string;
  issuer: string;
  apiKey: string;
  backendSecret: string;
  sendText: SendText;
}

/** `openRows` gives what the company sells: its orders, say, and what an answer does to one. */
export function createCompany<Rows extends Changeable<Owned> & { events: Events }>(
  settings: Settings,
  initialCustomers: Customer[],
  openRows: (database: DatabaseSync) => Rows,
) {
  const database = new DatabaseSync(settings.databaseFile, { timeout: BUSY_TIMEOUT_MS });
  const api = createCompanyClient(settings);
  const customers = new Customers(database, initialCustomers);
  const relationships = new Relationships(database, api, ({ customer_id, expires_at }) => {
    const customer = customers.get(customer_id);
    const day = dayInWords(expires_at.slice(0, 10));
    const text = `From ${day} we can no longer reach your assistant. To go on: ${settings.issuer}/connect`;
    return customer && settings.sendText(customer.email, text);
  });
  const requests = new Requests(database, api);
  const reviews = new Reviews(database, api);
  const rows = openRows(database);

  const handler = createBackendHandler({
    secret: settings.backendSecret,
    calls: { ...customers.signInCalls(settings.sendText), ...changeCalls(database, rows) },
    events: eachEventOnce(database, [
      relationships.events,
      requests.events,
      reviews.events,
      rows.events,
    ]),
  });
  const app = new Hono().post("/vxp/backend", (c) => handler(c.req.raw));
  return { app, api, customers, relationships, requests, reviews, rows };
}

export type Company = Omit<ReturnType<typeof createCompany>, "rows">;
