// A company's customer, and the members of docs/company-api.md's records that the examples read.

export type Customer = { id: string; name: string; phone: string; email: string };

export interface Relationship {
  relationship_id: string;
  customer_id: string;
  client_id: string;
  state: "active" | "revoked" | "expired";
  limits: { max_per_day: number };
  created_at: string;
  expires_at: string;
}

export interface Target {
  id: string;
  customer_id: string;
}

export type QuestionState =
  "open" | "answered" | "expired" | "cancelled" | "revoked" | "undeliverable";

export interface OutboxRecord {
  outbox_id: string;
  action: string;
  target: Target;
  metadata: Record<string, unknown> | null;
  question?: { state: QuestionState; decision: string | null } | null;
}

export interface Contact {
  kind: "phone" | "email";
  value: string;
}
