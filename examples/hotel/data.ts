// What the hotel starts with.

import type { Customer } from "../company/records.ts";

export const GUESTS: Customer[] = [
  { id: "guest_a", name: "Ana", phone: "+12025550142", email: "ana@example.com" },
  { id: "guest_b", name: "Bruno", phone: "+12025550177", email: "bruno@example.com" },
];

/** Prices are in Chilean pesos. */
export const BOOKINGS = [
  {
    id: "R-501",
    customer_id: "guest_a",
    guest: "Ana",
    room: 12,
    rate: 85_000,
    days_ahead: 3,
    nights: 2,
  },
  {
    id: "R-502",
    customer_id: "guest_a",
    guest: "Ana",
    room: 31,
    rate: 120_000,
    days_ahead: 20,
    nights: 3,
  },
  {
    id: "R-610",
    customer_id: "guest_b",
    guest: "Bruno",
    room: 31,
    rate: 120_000,
    days_ahead: 30,
    nights: 4,
  },
];
