// The same story is played with either company. This is all that the page knows of each.

import hotel from "../../examples/hotel/vxp.config.json";
import store from "../../examples/store/vxp.config.json";
import type { Item } from "./scene.ts";

export interface Play {
  id: "store" | "hotel";
  company: string;
  /** What the agent asks for. */
  actions: string[];
  item: "Order" | "Booking";
  /** The words that introduce an item's dates. */
  when: string;
  statuses: Partial<Record<Item["status"], [label: string, tone: string]>>;
  question: { button: string; occasion: string; advice: string };
  proposal: { occasion: string; fields: Record<string, string> };
  /** A customer whose changes the staff review. */
  reviewed?: { id: string; name: string };
}

const ids = (config: { actions: { id: string }[] }) => config.actions.map(({ id }) => id);

const WORDINGS = new Map(
  [...store.actions, ...hotel.actions]
    .flatMap((action) => [action, ...(action.options ?? [])])
    .map(({ id, wording }) => [id, wording.en]),
);

/** An action or an option of either company. */
export const inWords = (id: string) => WORDINGS.get(id) ?? id;

const STORE: Play = {
  id: "store",
  company: store.company.name,
  actions: ids(store),
  item: "Order",
  when: "Delivery",
  statuses: {
    placed: ["Placed", "muted"],
    confirmed: ["Confirmed", "good"],
    held: ["On hold", "bad"],
  },
  question: {
    button: "Ask: confirm or block?",
    occasion: "an order looks unusual",
    advice: "Nobody ordered that, so block it.",
  },
  proposal: { occasion: "a truck is running late", fields: { delivery_date: "New date" } },
  reviewed: { id: "cus_b", name: "Bruno" },
};

const HOTEL: Play = {
  id: "hotel",
  company: hotel.company.name,
  actions: ids(hotel),
  item: "Booking",
  when: "Stay",
  statuses: {
    booked: ["Booked", "muted"],
    held: ["Held", "good"],
    released: ["Released", "bad"],
  },
  question: {
    button: "Ask: hold or release?",
    occasion: "the hotel is full",
    advice: "That trip is off, so release the room.",
  },
  proposal: {
    occasion: "a room needs repairs",
    fields: { check_in: "Check-in", check_out: "Check-out" },
  },
};

export const play = location.pathname === "/hotel" ? HOTEL : STORE;

const asksForPoppy = new URLSearchParams(location.search).get("via") === "poppy";
export const via = play === HOTEL && asksForPoppy ? "poppy" : "inbox";
