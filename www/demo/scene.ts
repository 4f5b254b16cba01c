// What the demo's server tells its page about a company and the phone.

import type { Operation, Relationship } from "vxp-relationship/company";
import type { Customer, SentRequest } from "../../examples/company/records.ts";

export interface Text {
  to: string;
  text: string;
}

/** An order or a booking. */
export interface Item {
  id: string;
  status: "placed" | "confirmed" | "booked" | "held" | "released";
  detail: string;
  /** The item's dates, in words. */
  dates: string;
  /** A proposal's parameters, each with a day to start from. */
  fields: Record<string, string>;
}

export interface Scene {
  issuer: string;
  /** The account area behind the company's own login, if it has one. */
  site?: string;
  customer: Customer;
  items: Item[];
  /** The relationship that the page asked about, once the company has heard of it. */
  relationship?: Relationship;
  /** The requests that the company has sent, oldest first. */
  requests: SentRequest[];
  /** The operations that await review, for every customer and agent. */
  reviews: Operation[];
  /** The last text that the phone received. */
  text?: Text;
}

export interface SampleProgress {
  isRunning: boolean;
  made: number;
  total: number;
  failure?: string;
}
