// Words for the API's codes.

import { Refusal } from "./calls.ts";

export type Tone = "good" | "bad" | "waiting" | "neutral";
type Table = Record<string, [words: string, tone: Tone]>;

export const DELIVERIES: Table = {
  pendiente: ["Being delivered", "waiting"],
  entregado: ["Delivered", "good"],
  fallido: ["Not delivered", "bad"],
};

export const QUESTIONS: Table = {
  open: ["Waiting for an answer", "waiting"],
  answered: ["Answered", "good"],
  expired: ["Not answered in time", "neutral"],
  cancelled: ["Withdrawn", "neutral"],
  revoked: ["Relationship ended", "neutral"],
  undeliverable: ["Never arrived", "bad"],
};

export const OPERATIONS: Table = {
  proposed: ["Proposed", "waiting"],
  accepted: ["Accepted", "waiting"],
  waiting_human: ["Waiting for staff", "waiting"],
  executing: ["Being carried out", "waiting"],
  pending_verification: ["Being verified", "waiting"],
  succeeded: ["Done and verified", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "neutral"],
  expired: ["Expired", "neutral"],
};

export const WAITS: Table = {
  review: ["Needs review", "waiting"],
  settlement: ["Needs settling", "bad"],
};
export const RELATIONSHIPS: Table = {
  active: ["In force", "good"],
  revoked: ["Revoked", "neutral"],
  expired: ["Expired", "neutral"],
};
export const BATCHES: Table = {
  running: ["Running", "waiting"],
  done: ["Done", "good"],
  cancelled: ["Cancelled", "neutral"],
};
export const AGENTS: Table = { allowed: ["Allowed", "good"], blocked: ["Blocked", "bad"] };
export const EVENTS: Table = {
  retrying: ["Being retried", "waiting"],
  abandoned: ["Given up", "bad"],
};
export const REVOKERS = { usuario: "the customer", agente: "the agent", empresa: "the company" };

export const SCOPES = {
  read: "Read records and lists",
  send: "Send requests and batches",
  consent: "Take consent for any customer",
  revoke: "Revoke",
  review: "Review and settle",
  privacy: "Export and erase customers",
  metrics: "Read metrics",
  admin: "Manage keys, agents and the pause",
};

export const DEEDS = {
  "agent.allowed": "Allowed an agent",
  "agent.blocked": "Blocked an agent",
  "batch.cancelled": "Cancelled a batch",
  "batch.created": "Started a batch",
  "consent.decided": "Decided a request for consent",
  "customer.erased": "Erased a customer",
  "customer.exported": "Exported a customer",
  "delegation.revoked": "Disconnected an agent",
  "event.replayed": "Sent an event again",
  "key.created": "Made a key",
  "key.revoked": "Revoked a key",
  "operation.reviewed": "Reviewed an operation",
  "operation.settled": "Settled an operation",
  "pause.ended": "Ended the pause",
  "pause.started": "Paused the service",
  "relationship.revoked": "Revoked a relationship",
  "request.retried": "Retried a delivery",
  "request.withdrawn": "Withdrew a request",
};

/** Why a delivery, an operation or a batch's item ended as it did. */
const REASONS: Record<string, string> = {
  action_not_authorized: "The customer has not allowed this kind of request",
  action_removed: "The action is no longer configured",
  agent_blocked: "The agent is blocked",
  backend_unavailable: "Your backend did not answer",
  cancelled: "It was withdrawn",
  cancelled_by_agent: "The agent declined it",
  cancelled_by_company: "The company withdrew it",
  capability_removed: "The change is no longer offered",
  delegation_expired: "The agent's permission had expired",
  delegation_revoked: "The agent was disconnected",
  expired: "Time ran out",
  inbox_refused: "The agent's inbox refused it",
  inbox_unavailable: "The agent's inbox kept failing",
  interrupted: "The attempt was cut short",
  no_open_conversation: "The agent has no open conversation",
  not_applied: "Your system did not make the change",
  proposal_expired: "Nobody accepted it in time",
  quote_unavailable: "Your backend offered no terms",
  rate_limited: "Too many proposals are open",
  read_back_matches: "Your system shows the approved terms",
  relationship_expired: "The relationship has expired",
  relationship_limit_exceeded: "The customer's daily limit is used up",
  relationship_not_found: "The customer has no agent connected",
  relationship_revoked: "The relationship was revoked",
  resource_busy: "Another change to it was under way",
  review_denied: "Staff denied it",
  settled_by_staff: "Staff settled it as failed",
  target_not_found: "It is not this customer's",
  timeout: "The inbox did not answer in time",
  undeliverable: "It never reached the agent",
  unreachable: "The inbox could not be reached",
};

const PROBLEMS: Record<string, string> = {
  already_answered: "The customer answered first, so it can no longer be withdrawn.",
  batch_not_found: "There is no such batch. Batches are deleted 30 days after they end.",
  edge_unreachable:
    "The console cannot reach the service. Try again, and tell an engineer if it goes on.",
  insufficient_scope: "The console's API key may not do this. An admin can give it a key that may.",
  invalid_api_key: "The service refused the console's API key. An engineer must give it a new one.",
  not_retryable: "It can no longer be delivered. Send a new request.",
  not_waiting: "A colleague decided first, or it has ended. This page shows what happened.",
  offline: "The console's server did not answer. Check your connection, and try again.",
  operation_not_found: "There is no such operation. Its customer may have been erased.",
  operation_unsettled:
    "A change for this customer is still unsettled. Settle it under Reviews first.",
  outbox_not_found: "There is no such request. Its customer may have been erased.",
  read_back_mismatch: "Your system still does not show the approved terms, so this is not settled.",
  role_required: "Your role may not do this. Ask an admin.",
  server_error:
    "Something went wrong on the server. Try again, and tell an engineer if it goes on.",
  sign_in_required: "You are signed out.",
  terms_changed: "These are no longer the terms. Read them again.",
};

/** A name that we have no words for, such as a backend's own reason, made readable. */
export function plain(code: string): string {
  const words = code.replaceAll(/[._]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const reason = (code: string) =>
  Object.hasOwn(REASONS, code) ? REASONS[code]! : plain(code);

export function problem(error: Error): string {
  const code = error instanceof Refusal ? error.code : "";
  const said = error.message.charAt(0).toUpperCase() + error.message.slice(1);
  return PROBLEMS[code] ?? `${REASONS[code] ?? said}.`;
}

export const count = (number: number, one: string, many = `${one}s`) =>
  `${number.toLocaleString()} ${number === 1 ? one : many}`;

export function duration(seconds: number): string {
  if (seconds < 90) return count(Math.round(seconds), "second");
  return seconds < 5400
    ? count(Math.round(seconds / 60), "minute")
    : count(Math.round(seconds / 3600), "hour");
}
