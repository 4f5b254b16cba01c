import type { QuestionState } from "../company/records.ts";

export type Order = {
  id: string;
  customer_id: string;
  items: string;
  items_es: string;
  total_cents: number;
  delivery_date: string;
  status: "placed" | "confirmed" | "held";
};

/** One "confirm or block" put to a customer's agent. */
export type FraudCheck = {
  id: string;
  order_id: string;
  relationship_id: string;
  state: QuestionState | "refused";
  /** The option chosen, or the edge's error code. */
  outcome: string | null;
};
