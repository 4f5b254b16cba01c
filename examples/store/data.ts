// What the store starts with.

import type { Customer } from "../company/records.ts";

export const CUSTOMERS: Customer[] = [
  { id: "cus_a", name: "Ana", phone: "+12025550142", email: "ana@example.com" },
  { id: "cus_b", name: "Bruno", phone: "+12025550177", email: "bruno@example.com" },
];

export const ORDERS = [
  {
    id: "P-1042",
    customer_id: "cus_a",
    items: "40 cordless drills",
    items_es: "40 taladros inalámbricos",
    total_cents: 516_000,
  },
  {
    id: "P-1043",
    customer_id: "cus_a",
    items: "12 angle grinders",
    items_es: "12 esmeriles angulares",
    total_cents: 94_800,
  },
  {
    id: "P-2001",
    customer_id: "cus_b",
    items: "1 workbench",
    items_es: "1 banco de trabajo",
    total_cents: 32_900,
  },
];

/** These travel by freight, so dispatch reviews each change of their date. */
export const FREIGHT_ITEMS = ["1 workbench"];
