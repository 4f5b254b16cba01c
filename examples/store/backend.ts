// The store's own system.

import { createCompany, type Settings } from "../company/company.ts";
import { CUSTOMERS } from "./data.ts";
import { Orders } from "./orders.ts";
import { createSite } from "./site/site.ts";

export function createStore(settings: Settings) {
  const { rows: orders, ...company } = createCompany(
    settings,
    CUSTOMERS,
    (database) => new Orders(database),
  );
  company.app.route("/account", createSite(settings.issuer, company.api));
  return { ...company, orders };
}

export type Store = ReturnType<typeof createStore>;
