// The hotel's own system.

import { createCompany, type Settings } from "../company/company.ts";
import { Bookings } from "./bookings.ts";
import { GUESTS } from "./data.ts";

export function createHotel(settings: Settings) {
  const { rows: bookings, ...company } = createCompany(
    settings,
    GUESTS,
    (database) => new Bookings(database),
  );
  return { ...company, bookings };
}

export type Hotel = ReturnType<typeof createHotel>;
