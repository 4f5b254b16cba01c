// The hotel's bookings: what it asks about one, what an answer does, and how its dates are moved.

import type { DatabaseSync } from "node:sqlite";
import type { Events, JsonObject, NewRequest } from "vxp-relationship/company";
import type { Changeable, Owned } from "../company/changes.ts";
import { addDays, dayInWords, daysBetween, isDay, today } from "../company/days.ts";
import { BOOKINGS } from "./data.ts";
import config from "./vxp.config.json" with { type: "json" };

const HOLD_OR_RELEASE = "alerta.mantener_o_liberar";
const MAX_DAYS_AHEAD = 365;
const MAX_NIGHTS = 14;
const pesos = new Intl.NumberFormat("en-US", { style: "currency", currency: "CLP" });

export type Stay = { check_in: string; check_out: string };

export interface Booking extends Owned, Stay {
  guest: string;
  room: number;
  /** The price of one night, in pesos. */
  rate: number;
  status: "booked" | "held" | "released";
}

const nightsOf = (stay: Stay) => daysBetween(stay.check_in, stay.check_out);
export const priceOf = (booking: Booking, stay: Stay = booking) =>
  pesos.format(booking.rate * nightsOf(stay));
export const stayInWords = (stay: Stay) =>
  `${dayInWords(stay.check_in)} to ${dayInWords(stay.check_out)}`;
export const daysAhead = (days: number) => addDays(today(config.company.time_zone), days);

export function holdOrRelease(booking: Booking): NewRequest {
  return {
    action: HOLD_OR_RELEASE,
    target: { id: booking.id, customer_id: booking.customer_id },
    summary: `We are full from ${stayInWords(booking)}. Shall we hold booking ${booking.id} for you, or release it at no charge?`,
  };
}

export function datesProposal({ id, customer_id }: Booking, stay: Stay): NewRequest {
  return { action: "reserva.proponer_fechas", target: { id, customer_id }, parameters: stay };
}

export class Bookings implements Changeable<Booking> {
  readonly #database: DatabaseSync;

  readonly events: Events = {
    "question.ended": ({ action, target, question }) => {
      if (action !== HOLD_OR_RELEASE || question?.state !== "answered") return;
      // A released room may have gone to someone else, so a later "hold" does not bring it back.
      this.#database
        .prepare(
          "UPDATE bookings SET status = ? WHERE id = ? AND customer_id = ? AND status != 'released'",
        )
        .run(question.decision === "mantener" ? "held" : "released", target.id, target.customer_id);
    },
  };

  constructor(database: DatabaseSync) {
    this.#database = database;
    database.exec(`CREATE TABLE IF NOT EXISTS bookings (
      id TEXT PRIMARY KEY, customer_id TEXT NOT NULL REFERENCES customers, guest TEXT NOT NULL,
      room INTEGER NOT NULL, rate INTEGER NOT NULL, check_in TEXT NOT NULL,
      check_out TEXT NOT NULL, status TEXT NOT NULL, version INTEGER NOT NULL
    ) STRICT`);
    this.#seed("NOTHING");
  }

  get(id: string): Booking | undefined {
    return this.#select("id = ?", id)[0];
  }

  of(customerId: string): Booking[] {
    return this.#select("customer_id = ?", customerId);
  }

  /**
   * Resets every booking. Resetting only one guest's could put it on nights that another guest now has.
   */
  reset(): void {
    this.#seed(
      `UPDATE SET check_in = excluded.check_in, check_out = excluded.check_out,
      status = excluded.status, version = version + 1`,
    );
  }

  describe({ id, room }: Booking, locale: string): string {
    return locale.startsWith("es")
      ? `Reserva ${id}: habitación ${room}`
      : `Booking ${id}: room ${room}`;
  }

  quote(booking: Booking, { check_in, check_out }: JsonObject) {
    if (booking.status === "released") return { refused: "booking_released" };
    if (!isDay(check_in) || !isDay(check_out) || check_out <= check_in)
      return { refused: "invalid_dates" };
    const stay = { check_in, check_out };
    if (check_in < daysAhead(0) || check_in > daysAhead(MAX_DAYS_AHEAD))
      return { refused: "dates_out_of_range" };
    if (nightsOf(stay) > MAX_NIGHTS) return { refused: "stay_too_long" };
    if (this.#isTaken(booking, stay)) return { refused: "room_taken" };
    return {
      summary: `Move booking ${booking.id} to ${stayInWords(stay)}, for ${priceOf(booking, stay)} in all.`,
      terms: {
        booking_ref: booking.id,
        guest: booking.guest,
        ...stay,
        total: booking.rate * nightsOf(stay),
      },
      read_back_terms: ["guest", "check_in", "check_out"],
    };
  }

  apply(booking: Booking, terms: JsonObject): void {
    this.#database
      .prepare(
        "UPDATE bookings SET check_in = ?, check_out = ?, version = version + 1 WHERE id = ?",
      )
      .run(String(terms.check_in), String(terms.check_out), booking.id);
  }

  #isTaken({ id, room }: Booking, { check_in, check_out }: Stay): boolean {
    const overlaps =
      "room = ? AND id != ? AND status != 'released' AND check_in < ? AND check_out > ?";
    return this.#select(overlaps, room, id, check_out, check_in).length > 0;
  }

  #select(condition: string, ...values: (string | number)[]): Booking[] {
    const query = this.#database.prepare(`SELECT * FROM bookings WHERE ${condition} ORDER BY id`);
    return query.all(...values) as unknown as Booking[];
  }

  #seed(onConflict: string): void {
    const insert = this.#database.prepare(`INSERT INTO bookings
      VALUES (:id, :customer_id, :guest, :room, :rate, :check_in, :check_out, 'booked', 1)
      ON CONFLICT DO ${onConflict}`);
    for (const { days_ahead, nights, ...booking } of BOOKINGS) {
      insert.run({
        ...booking,
        check_in: daysAhead(days_ahead),
        check_out: daysAhead(days_ahead + nights),
      });
    }
  }
}
