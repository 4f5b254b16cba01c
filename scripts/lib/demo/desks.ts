// What each example company's staff see and can send, in the one shape that the demo's page draws.

import type { NewRequest } from "vxp-relationship/company";
import { addDays, dayInWords, daysBetween } from "../../../examples/company/days.ts";
import * as hotel from "../../../examples/hotel/bookings.ts";
import * as store from "../../../examples/store/orders.ts";
import type { Item } from "../../../www/demo/scene.ts";

/** How much later than the present date a proposal's form starts. */
const DELAY_DAYS = 2;

export interface Desk {
  /** The customer that the page plays as, unless its address names another. */
  lead: string;
  items(customerId: string): Item[];
  question(id: string): NewRequest | undefined;
  proposal(id: string, fields: Partial<Record<string, string>>): NewRequest | undefined;
  reset(customerId: string): void;
}

const delayed = (day: string, today: string) => addDays(day > today ? day : today, DELAY_DAYS);

export function storeDesk(orders: store.Orders): Desk {
  return {
    lead: "cus_a",
    items: (customerId) =>
      orders.of(customerId).map((order) => ({
        id: order.id,
        status: order.status,
        detail: `${order.items} · ${store.priceOf(order)}`,
        dates: dayInWords(order.delivery_date),
        fields: { delivery_date: delayed(order.delivery_date, store.daysAhead(0)) },
      })),
    question(id) {
      const order = orders.get(id);
      return order && store.fraudCheck(order);
    },
    proposal(id, { delivery_date = "" }) {
      const order = orders.get(id);
      return order && store.deliveryProposal(order, delivery_date);
    },
    reset: (customerId) => orders.reset(customerId),
  };
}

function bookingItem(booking: hotel.Booking): Item {
  const check_in = delayed(booking.check_in, hotel.daysAhead(0));
  const check_out = addDays(check_in, daysBetween(booking.check_in, booking.check_out));
  return {
    id: booking.id,
    status: booking.status,
    detail: `Room ${booking.room} · ${hotel.priceOf(booking)}`,
    dates: hotel.stayInWords(booking),
    fields: { check_in, check_out },
  };
}

export function hotelDesk(bookings: hotel.Bookings): Desk {
  return {
    lead: "guest_a",
    items: (customerId) => bookings.of(customerId).map(bookingItem),
    question(id) {
      const booking = bookings.get(id);
      return booking && hotel.holdOrRelease(booking);
    },
    proposal(id, { check_in = "", check_out = "" }) {
      const booking = bookings.get(id);
      return booking && hotel.datesProposal(booking, { check_in, check_out });
    },
    reset: () => bookings.reset(),
  };
}
