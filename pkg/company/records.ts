// What the company's API answers and its events carry. Times are RFC 3339.

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [member: string]: Json;
}

export interface Relationship {
  relationship_id: string;
  state: "active" | "revoked" | "expired";
  actions: string[];
  limits: { max_per_day: number };
  /** How many requests the limit allows right now. */
  remaining: number;
  created_at: string;
  expires_at: string;
  revoked?: { by: "usuario" | "agente" | "empresa"; at: string };
  /** The relationship that ended this one, if one did. */
  replaced_by?: string;
  /** The relationships that this one ended, if any. */
  replaces?: string[];
  customer_id: string;
  client_id: string;
  delegation_id: string;
  /** Only if requests go to a Poppy conversation. */
  inbox?: "poppy:conversation";
}

export interface Target {
  id: string;
  /** The resource's owner, according to your own system. */
  customer_id: string;
}

export interface OutboxRecord {
  outbox_id: string;
  relationship_id: string;
  customer_id: string;
  action: string;
  target: Target;
  created_at: string;
  delivery: "pendiente" | "entregado" | "fallido";
  http: number | null;
  /** What the agent was sent. A question has `alert_id`, and a proposal `operation_id`. */
  content: JsonObject & { summary: string; alert_id?: string; operation_id?: string };
  attempts: { at: string; http: number | null; error: string | null }[];
  failure: { code: string } | null;
  metadata: JsonObject | null;
  /** Only if the inbox is a conversation: when the agent first read it. */
  read_at?: string | null;
  question?: {
    state: "open" | "answered" | "expired" | "cancelled" | "revoked" | "undeliverable";
    decision: string | null;
    receipt: string | null;
  };
}

export type OperationState =
  | "proposed"
  | "accepted"
  | "waiting_human"
  | "executing"
  | "pending_verification"
  | "succeeded"
  | "failed"
  | "cancelled"
  | "expired";

export interface Operation {
  operation_id: string;
  request_id: string;
  /** The capability. */
  operation: string;
  identifier: string;
  customer_id: string;
  client_id: string;
  state: OperationState;
  /** Once it has ended. */
  reason?: string;
  waiting_for: "review" | "settlement" | null;
  proposal: {
    id: string;
    revision: number;
    summary: string;
    terms: JsonObject;
    expires_at: string;
  };
  terms_digest: string;
  /** The latest read-back. */
  observed: JsonObject | null;
  result: { summary: string; data: JsonObject } | null;
  /** For a proposal of yours. */
  outbox_id: string | null;
  metadata: JsonObject | null;
}

export interface ProofPackage {
  v: string;
  company: string;
  op: string;
  statements: string[];
}

export interface Terms {
  actions: string[];
  limits: { max_per_day: number; duration_seconds: number };
}

/** What a person was shown, what they chose, how they authenticated, and when. */
export interface ConsentEvidence {
  customer_id: string;
  client_id: string;
  delegation_id: string | null;
  asked_at: string;
  decided_at: string;
  asked: JsonObject;
  shown: JsonObject;
  view_confirmed: boolean;
  approved: boolean;
  granted: JsonObject | null;
  evidence: JsonObject & { method: string };
}

export interface UndeliveredEvent {
  /** Its `webhook-id`. */
  event_id: string;
  type: string;
  timestamp: string;
  data: JsonObject;
  /** `abandoned` after three days of retries. */
  state: "retrying" | "abandoned";
  /** Since it was stored, or last replayed. */
  attempts: number;
  next_attempt_at: string | null;
}

/** One record of a customer's export. */
export type Exported =
  | { type: "consent"; data: ConsentEvidence }
  | { type: "relationship"; data: Relationship }
  | { type: "outbox"; data: OutboxRecord }
  | { type: "operation"; data: Operation & { events: JsonObject[] }; proof: ProofPackage }
  | { type: "event"; data: UndeliveredEvent }
  | {
      type: "delegation" | "spending" | "agent_request" | "conversation" | "conversation_event";
      data: JsonObject;
    };

export interface Health {
  status: "ok";
  version: string;
  checks: Record<"storage" | "signing" | "backend", "ok" | "failed">;
  /** What needs your attention though the service goes on, such as a changed issuer. */
  warnings?: string[];
}

/** Newest first, except in an export. `next` is the cursor of the following page, or null on the last. */
export type Page<Name extends string, Item> = Record<Name, Item[]> & { next: string | null };
