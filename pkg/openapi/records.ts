// Relationships, the outbox, operations, and what support reads.

import type { Members, Schema } from "./schema.ts";
import * as is from "./schema.ts";

const { about, anyObject, choice, integer, list, nullable, object, ref, string, time } = is;

const revocation = object({
  by: about("The person, the agent or the company.", choice("usuario", "agente", "empresa")),
  at: time,
});

const relationships: Members = {
  Relationship: object(
    {
      relationship_id: string,
      state: choice("active", "revoked", "expired"),
      actions: list(string),
      limits: object({ max_per_day: integer }),
      remaining: about("How many requests the limit allows right now.", integer),
      created_at: time,
      expires_at: time,
      customer_id: string,
      client_id: about("The agent: the URL of its metadata.", string),
      delegation_id: string,
    },
    {
      revoked: revocation,
      replaced_by: about("The relationship that ended this one, if one did.", string),
      replaces: about("The relationships that this one ended, if any.", list(string)),
      inbox: about("Only if requests go to a Poppy conversation.", choice("poppy:conversation")),
    },
  ),
  RevokedDelegation: object({ delegation_id: string, state: choice("revoked") }),
  Target: is.exactly({
    id: about("The resource. The agent sees it as `order_ref`.", is.text(128)),
    customer_id: about("Its owner, according to your own system.", is.text(128)),
  }),
  NewRequest: is.exactly(
    { action: about("An action of the configuration.", is.text(128)), target: ref("Target") },
    {
      summary: about("What the person reads. A question or a notice needs it.", is.text(500)),
      expires_in: about("Seconds, for a question only. By default 3600.", {
        ...integer,
        minimum: 1,
        maximum: 604_800,
      }),
      parameters: about("For a proposal only, which needs it. Up to 4 KB.", anyObject),
      metadata: about("Up to 4 KB. It comes back to you, and never reaches the agent.", anyObject),
    },
  ),
  Content: about(
    "What the agent was sent. A question has `alert_id`, and a proposal `operation_id`.",
    object(
      { summary: string },
      {
        order_ref: string,
        alert_id: string,
        options: list(string),
        reply_url: is.url,
        expires_at: time,
        request_id: string,
        request_url: is.url,
        proposal_id: string,
        operation_id: string,
        terms_digest: string,
      },
    ),
  ),
  Question: object({
    state: choice("open", "answered", "expired", "cancelled", "revoked", "undeliverable"),
    decision: nullable(about("The option that the person chose.", string)),
    receipt: nullable(about("The signed receipt of the answer, a JWS.", string)),
  }),
  Failure: object({
    code: choice(
      "inbox_refused",
      "no_open_conversation",
      "expired",
      "cancelled",
      "relationship_revoked",
      "relationship_expired",
    ),
  }),
  OutboxRecord: object(
    {
      outbox_id: string,
      relationship_id: string,
      customer_id: string,
      action: string,
      target: ref("Target"),
      created_at: time,
      delivery: about("Pending, delivered or failed.", choice("pendiente", "entregado", "fallido")),
      http: nullable(about("The inbox's status in the last attempt that ended.", integer)),
      content: ref("Content"),
      attempts: list(object({ at: time, http: nullable(integer), error: nullable(string) })),
      failure: nullable(ref("Failure")),
      metadata: nullable(anyObject),
    },
    {
      question: ref("Question"),
      read_at: about(
        "Only if the inbox is a conversation: when the agent first read it.",
        nullable(time),
      ),
    },
  ),
};

const operationMembers: Members = {
  operation_id: string,
  request_id: string,
  operation: about("The capability.", string),
  identifier: about("The resource.", string),
  target: anyObject,
  customer_id: string,
  client_id: string,
  state: ref("OperationState"),
  projections: about(
    "The state in the terms of other protocols.",
    object({ a2a: string, poppy: string }),
  ),
  waiting_for: nullable(choice("review", "settlement")),
  proposal: ref("Proposal"),
  terms_digest: string,
  observed: nullable(about("The latest read-back.", anyObject)),
  effects: list(object({ system: string, change: string, applied: is.boolean })),
  cancellation: nullable(
    object({ requested_at: time, status: choice("requested"), reversal_promised: is.boolean }),
  ),
  result: nullable(object({ summary: string, data: anyObject })),
  proof_url: about("Where the agent reads the proof.", is.url),
  outbox_id: nullable(about("For a proposal of yours.", string)),
  metadata: nullable(anyObject),
};
const onceEnded = { reason: about("Once it has ended.", string) };

const operations: Members = {
  OperationState: choice(
    "proposed",
    "accepted",
    "waiting_human",
    "executing",
    "pending_verification",
    "succeeded",
    "failed",
    "cancelled",
    "expired",
  ),
  Proposal: object({
    id: string,
    revision: integer,
    state: ref("OperationState"),
    summary: string,
    terms: anyObject,
    commitment: object({ mode: choice("firm", "conditional"), requires: list(string) }),
    expires_at: time,
    user_approval_required: is.boolean,
    limits: object({
      max_revisions: integer,
      revisions_left: integer,
      max_accept_attempts: integer,
      accept_attempts_left: integer,
    }),
  }),
  Operation: object(operationMembers, onceEnded),
  ProofPackage: object({ v: string, company: is.url, op: string, statements: list(string) }),
  Review: is.exactly({
    decision: choice("approved", "denied"),
    terms_digest: about("That of the terms that the reviewer saw.", string),
    role: about("It goes into the proof: a job title, not a name.", is.text(100)),
  }),
  Settlement: is.exactly({ outcome: choice("succeeded", "failed") }),
};

const exported = (type: string, data: Schema, more?: Members): Schema =>
  object({ type: choice(type), data, ...more });

const transition = object(
  { seq: integer, from: nullable(string), to: string, at: time, reason: string, a2a: string },
  { poppy: string },
);
const check = choice("ok", "failed");

const support: Members = {
  UndeliveredEvent: object({
    event_id: about("Its `webhook-id`.", string),
    type: string,
    timestamp: time,
    data: anyObject,
    state: choice("retrying", "abandoned"),
    attempts: about("Since it was stored, or last replayed.", integer),
    next_attempt_at: nullable(time),
  }),
  Replayed: object({ replayed: integer }),
  Delegation: object({
    delegation_id: string,
    client_id: string,
    client_name: nullable(string),
    sub: nullable(about("The agent's own name for the person.", string)),
    granted: ref("Permissions"),
    redeemed_at: nullable(time),
    expires_at: time,
    revoked: nullable(revocation),
  }),
  ExportedRecord: is.either(
    exported("consent", ref("ConsentEvidence")),
    exported("delegation", ref("Delegation")),
    exported("relationship", ref("Relationship")),
    exported("outbox", ref("OutboxRecord")),
    exported("operation", object({ ...operationMembers, events: list(transition) }, onceEnded), {
      proof: ref("ProofPackage"),
    }),
    exported("event", ref("UndeliveredEvent")),
    exported(
      "spending",
      object({
        delegation_id: string,
        spent: list(object({ capability: string, identifier: string, total_clp: integer })),
      }),
    ),
    exported(
      "agent_request",
      object({ request_id: string, operation: string, target: anyObject, created_at: time }),
    ),
    exported(
      "conversation",
      object({
        conversation_id: string,
        parent_conversation_id: nullable(string),
        closed: is.boolean,
        locale: nullable(string),
      }),
    ),
    exported(
      "conversation_event",
      about("As the agent reads it.", { ...object({ conversation_id: string }), ...anyObject }),
    ),
  ),
  Checks: object({ storage: check, signing: check, backend: check }),
  Health: object(
    { status: choice("ok"), version: string, checks: ref("Checks") },
    { warnings: list(string) },
  ),
};

export const records: Members = { ...relationships, ...operations, ...support };
