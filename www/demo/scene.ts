// What the demo's server tells its page about the store and the phone.

import type { Customer, Relationship } from "../../examples/company/records.ts";
import type { FraudCheck, Order } from "../../examples/store/records.ts";

export interface Text {
  to: string;
  text: string;
}

export interface Scene {
  /** The domain that the agent knows the store by. */
  domain: string;
  customer: Customer;
  orders: Order[];
  /** The one that the page asked about, once the store has heard of it. */
  relationship?: Relationship;
  checks: FraudCheck[];
  /** The last that the phone received. */
  text?: Text;
}
