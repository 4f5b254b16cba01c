// The store's own system.

import { createCompany, type Settings } from "../company/company.ts";
import { CUSTOMERS } from "./data.ts";
import { Orders } from "./orders.ts";

export function createStore(settings: Settings) {
  const { rows: orders, ...company } = createCompany(
    settings,
    CUSTOMERS,
    (database) => new Orders(database),
  );
  return { ...company, orders };
}

export type Store = ReturnType<typeof createStore>;
