// The store's own system. It knows the edge only through docs/backend.md and docs/company-api.md.

import { DatabaseSync } from "node:sqlite";
import { Hono } from "hono";
import type { CompanyApi } from "../company/api.ts";
import { backendRoute } from "../company/backend.ts";
import { Customers, type SendText } from "../company/customers.ts";
import { Relationships } from "../company/relationships.ts";
import { CUSTOMERS } from "./data.ts";
import { FraudChecks } from "./fraud-checks.ts";
import { Orders } from "./orders.ts";

interface Settings {
  databaseFile: string;
  api: CompanyApi;
  backendSecret: string;
  sendText: SendText;
}

export function createStore({ databaseFile, api, backendSecret, sendText }: Settings) {
  const database = new DatabaseSync(databaseFile);
  const customers = new Customers(database, CUSTOMERS);
  const relationships = new Relationships(database, api);
  const orders = new Orders(database);
  const fraudChecks = new FraudChecks(database, api, orders);

  const app = new Hono().route(
    "/vxp/backend",
    backendRoute({
      secret: backendSecret,
      database,
      calls: { ...customers.signInCalls(sendText), ...orders.calls },
      events: { ...relationships.events, ...fraudChecks.events },
    }),
  );
  return { app, customers, relationships, orders, fraudChecks };
}

export type Store = ReturnType<typeof createStore>;
