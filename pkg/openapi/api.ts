// The calls that a company makes.

import type { Route, Routes } from "./route.ts";
import type { Schema } from "./schema.ts";
import * as is from "./schema.ts";

const { list, object, ref, string } = is;

const query = (name: string, description: string, schema: Schema): Schema => ({
  name,
  in: "query",
  description,
  schema,
});
const locale = query("locale", "A language tag, or an `Accept-Language` header.", string);
const wholeAgent = query(
  "whole_agent",
  "Whether a card, and a stop, stands for all that one agent holds, or for one approval.",
  is.boolean,
);

function paged(name: string, item: string): Pick<Route, "parameters" | "answer"> {
  return {
    parameters: [
      query("limit", "The most items.", { ...is.integer, minimum: 1, maximum: 500, default: 100 }),
      query("cursor", "The `next` of the page before.", string),
    ],
    answer: object({
      [name]: list(ref(item)),
      next: is.nullable(is.about("Null on the last page.", string)),
    }),
  };
}

const sending = {
  parameters: [
    {
      name: "Idempotency-Key",
      in: "header",
      required: true,
      description:
        "Up to 255 characters of ASCII or UTF-8. Scoped to the customer, and kept as long as its record.",
      schema: is.text(255),
    },
    {
      name: "Idempotency-Key-Encoding",
      in: "header",
      description: "Says that the key is percent-encoded UTF-8. Its limit applies once decoded.",
      schema: { type: "string", enum: ["percent"] },
    },
    {
      name: "Prefer",
      in: "header",
      description: "`respond-async` answers before the first delivery attempt.",
      schema: string,
    },
  ],
  body: ref("NewRequest"),
  answer: ref("OutboxRecord"),
  statuses: {
    200: "The same key and body again: the record as it stands. Nothing is charged or sent.",
    201: "Recorded, with the result of the first delivery attempt.",
    202: "Recorded, and not yet attempted.",
  },
  refusals: {
    400: ["invalid_request", "idempotency_key_required"],
    403: ["relationship_revoked", "relationship_expired", "action_not_authorized"],
    404: ["relationship_not_found", "target_not_found"],
    409: ["idempotency_key_reused"],
    422: ["quote_unavailable"],
    429: ["relationship_limit_exceeded", "rate_limited"],
    502: ["backend_unavailable"],
  },
};

const requests: Routes = {
  "POST /customers/{customer_id}/requests": {
    id: "send",
    summary: "Send a question, a notice or a proposal to a customer",
    description: "It goes through the newest relationship in force that has the action.",
    ...sending,
  },
  "POST /relationships/{relationship_id}/requests": {
    id: "sendThrough",
    summary: "Send a question, a notice or a proposal through one relationship",
    ...sending,
  },
  "GET /relationships/{relationship_id}/outbox": {
    id: "outbox",
    summary: "List what was sent through a relationship",
    ...paged("outbox", "OutboxRecord"),
    refusals: { 404: ["relationship_not_found"] },
  },
  "GET /outbox/{outbox_id}": {
    id: "outboxRecord",
    summary: "Read a request's delivery and answer",
    answer: ref("OutboxRecord"),
    refusals: { 404: ["outbox_not_found"] },
  },
  "POST /outbox/{outbox_id}/cancel": {
    id: "cancel",
    summary: "Withdraw a request",
    description: "Retries stop, a later reply is refused, and a proposal is cancelled.",
    answer: ref("OutboxRecord"),
    refusals: { 404: ["outbox_not_found"], 409: ["already_answered"] },
  },
};

const oneRelationship = {
  answer: ref("Relationship"),
  refusals: { 404: ["relationship_not_found"] },
};
const oneDelegation = {
  description: "Its relationship is revoked with it.",
  answer: ref("RevokedDelegation"),
  refusals: { 404: ["delegation_not_found"] },
};

const relationships: Routes = {
  "GET /relationships/{relationship_id}": {
    id: "relationship",
    summary: "Read a relationship",
    ...oneRelationship,
  },
  "DELETE /relationships/{relationship_id}": {
    id: "revoke",
    summary: "Revoke a relationship",
    ...oneRelationship,
  },
  "GET /customers/{customer_id}/relationships": {
    id: "relationships",
    summary: "List a customer's relationships",
    ...paged("relationships", "Relationship"),
  },
  "DELETE /customers/{customer_id}/relationships": {
    id: "revokeAll",
    summary: "Revoke all of a customer's relationships",
    description: "Approvals that an agent has yet to redeem end too. Only the answer is paged.",
    ...paged("relationships", "Relationship"),
  },
  "DELETE /customers/{customer_id}/relationships/{relationship_id}": {
    id: "revokeForPerson",
    summary: "Revoke a relationship, as the person's doing",
    parameters: [wholeAgent],
    ...oneRelationship,
    answer: object({ relationships: list(ref("Relationship")) }),
  },
  "DELETE /delegations/{delegation_id}": {
    id: "revokeDelegation",
    summary: "Revoke everything that one approval granted",
    ...oneDelegation,
  },
  "DELETE /customers/{customer_id}/delegations/{delegation_id}": {
    id: "revokeDelegationForPerson",
    summary: "Revoke everything that one approval granted, as the person's doing",
    parameters: [wholeAgent],
    ...oneDelegation,
  },
  "GET /customers/{customer_id}/overview": {
    id: "overview",
    summary: "Show a person their agents",
    parameters: [locale, wholeAgent],
    answer: ref("Overview"),
  },
};

const consentRefusals = {
  404: ["consent_not_found"],
  429: ["rate_limited"],
  502: ["backend_unavailable"],
};

const consent: Routes = {
  "GET /consents/{user_code}": {
    id: "consentView",
    summary: "Show a person what an agent asks for",
    parameters: [
      { ...query("customer_id", "Whoever signed in.", is.text(128)), required: true },
      locale,
    ],
    answer: ref("ConsentView"),
    refusals: consentRefusals,
  },
  "POST /consents/{user_code}/decision": {
    id: "decide",
    summary: "Record the person's decision",
    description: "The relationship exists once the agent redeems its device code.",
    body: ref("NewDecision"),
    answer: ref("Decision"),
    refusals: {
      ...consentRefusals,
      400: ["invalid_request", "invalid_authorization_details"],
      409: ["already_decided", "view_changed"],
      410: ["consent_expired"],
    },
  },
  "GET /customers/{customer_id}/consents": {
    id: "consents",
    summary: "List the evidence of a customer's decisions",
    ...paged("consents", "ConsentEvidence"),
  },
};

const noOperation = { 404: ["operation_not_found"] };

const operations: Routes = {
  "GET /customers/{customer_id}/operations": {
    id: "operations",
    summary: "List a customer's operations that have not ended",
    ...paged("operations", "Operation"),
  },
  "GET /operations/{operation_id}": {
    id: "operation",
    summary: "Read an operation",
    answer: ref("Operation"),
    refusals: noOperation,
  },
  "GET /operations/{operation_id}/proof": {
    id: "proof",
    summary: "Read an operation's proof",
    answer: ref("ProofPackage"),
    refusals: noOperation,
  },
  "POST /operations/{operation_id}/review": {
    id: "review",
    summary: "Approve or deny an operation that waits for review",
    body: ref("Review"),
    answer: ref("Operation"),
    refusals: { ...noOperation, 409: ["not_waiting", "terms_changed"] },
  },
  "POST /operations/{operation_id}/settle": {
    id: "settle",
    summary: "End an operation whose execution could not be verified",
    description: "`succeeded` reads back once more, and is refused unless that matches.",
    body: ref("Settlement"),
    answer: ref("Operation"),
    refusals: { ...noOperation, 409: ["not_waiting", "read_back_mismatch"] },
  },
};

const running: Routes = {
  "GET /health": {
    id: "health",
    summary: "Try storage, the signing keys and your backend",
    description: "If one fails, the answer is 503 with `checks`.",
    answer: ref("Health"),
  },
  "POST /health/accept": {
    id: "acceptChange",
    summary: "Say that a changed issuer or sealing key is meant",
    description: "Accepting a sealing key gives up all that was stored under the earlier one.",
    body: object({ changed: is.choice("issuer", "sealing_key") }),
    answer: object({ accepted: is.choice("issuer", "sealing_key") }),
  },
  "GET /customers/{customer_id}/events": {
    id: "events",
    summary: "List a customer's events that your backend has not taken",
    ...paged("events", "UndeliveredEvent"),
  },
  "POST /customers/{customer_id}/events/replay": {
    id: "replayEvents",
    summary: "Send all of those again",
    answer: ref("Replayed"),
  },
  "GET /events/{event_id}": {
    id: "event",
    summary: "Read an event that your backend has not taken",
    answer: ref("UndeliveredEvent"),
    refusals: { 404: ["event_not_found"] },
  },
  "POST /events/{event_id}/replay": {
    id: "replayEvent",
    summary: "Send an event again, with the same id and body",
    answer: ref("Replayed"),
    refusals: { 404: ["event_not_found"] },
  },
  "GET /customers/{customer_id}/export": {
    id: "exportCustomer",
    summary: "Export everything that is held about a customer",
    ...paged("records", "ExportedRecord"),
  },
  "DELETE /customers/{customer_id}": {
    id: "eraseCustomer",
    summary: "Erase everything that is held about a customer",
    description: "All authority ends, and no event is sent. It can be repeated, and not undone.",
    answer: object({ customer_id: string, erased: is.boolean }),
    refusals: { 409: ["operation_unsettled"] },
  },
};

export const routesByTag = { requests, relationships, consent, operations, running };
