// What the edge posts to the company's backend: events, and calls that wait for an answer.

import type { Members, Schema } from "./schema.ts";
import * as is from "./schema.ts";

const { about, anyJson, anyObject, boolean, choice, either, list, object, ref, string } = is;

interface Post {
  summary: string;
  data: Schema;
  /** Without it, any 2xx will do. */
  answer?: Schema;
}

const resource = { customer_id: string, capability: string, identifier: string };
const notFound = object({
  found: about("The resource is missing, or someone else's.", { ...boolean, enum: [false] }),
});

export const backendSchemas: Members = {
  Contact: object({
    kind: choice("phone", "email"),
    value: about(
      "An email in lower case, or a phone's digits, after `+` if one was typed.",
      string,
    ),
  }),
  Quote: object(
    {
      summary: about("What the person approves.", is.text(500)),
      terms: about("Up to 4 KB. Numbers are integers; write other amounts as strings.", anyObject),
    },
    {
      precondition: about("Such as a row version. It comes back with the execution.", anyJson),
      read_back_terms: about("Those that must read back equal. By default all.", list(string)),
      requires: about("Terms that you cannot yet promise.", list(string)),
      review_required: about("Someone of yours approves after the person does.", boolean),
      user_approval_required: { ...boolean, default: true },
    },
  ),
};

const events: Record<string, Post> = {
  "relationship.created": { summary: "An agent redeemed an approval", data: ref("Relationship") },
  "relationship.revoked": { summary: "A relationship was revoked", data: ref("Relationship") },
  "delivery.failed": { summary: "A request will not be delivered", data: ref("OutboxRecord") },
  "question.ended": { summary: "A question reached its final state", data: ref("OutboxRecord") },
  "operation.review_required": { summary: "An operation waits for staff", data: ref("Operation") },
  "operation.finished": { summary: "An operation ended", data: ref("Operation") },
  "health.checked": { summary: "You called the health check. It is sent once", data: anyObject },
};

const calls: Record<string, Post> = {
  "customers.find": {
    summary: "Find the customers with this phone or email",
    data: object({ contact: ref("Contact") }),
    answer: object({ customer_ids: list(string) }),
  },
  "code.send": {
    summary: "Send `message` through a channel linked to this customer",
    data: object({
      customer_id: string,
      contact: ref("Contact"),
      code: string,
      message: string,
      locale: string,
    }),
  },
  "resource.describe": {
    summary: "Describe a resource in the person's words",
    data: object({ ...resource, locale: string }),
    answer: object({
      description: is.nullable(about("Null if it is missing, or someone else's.", string)),
    }),
  },
  "operation.quote": {
    summary: "Offer terms, and change nothing",
    data: object(
      { ...resource, initiator: choice("company", "agent"), parameters: anyObject },
      {
        counter: about(
          "For a counter: the terms that it answers. `parameters` are those that it proposes.",
          object({ terms: anyObject, note: is.nullable(string) }),
        ),
      },
    ),
    answer: either(ref("Quote"), object({ refused: about("Your reason.", string) }), notFound),
  },
  "operation.execute": {
    summary: "Apply the terms, unless `not_after` has passed or the precondition fails",
    data: object({
      ...resource,
      operation_id: about("The idempotency key. Store it with the change.", string),
      terms: anyObject,
      precondition: anyJson,
      not_after: is.time,
    }),
    answer: object(
      { status: about("`refused` means that nothing changed.", choice("applied", "refused")) },
      { reason: string },
    ),
  },
  "operation.read_back": {
    summary: "Read the present value of each of these terms",
    data: object({ ...resource, operation_id: string, names: list(string) }),
    answer: object(
      { observed: anyObject },
      { execution: about("Whether you stored `operation_id`.", choice("applied", "not_applied")) },
    ),
  },
  "capability.read": {
    summary: "Answer a read capability",
    data: object({ ...resource, parameters: anyObject }),
    answer: either(object({ result: anyJson }), notFound),
  },
};

const header = (name: string, description: string, pattern: string): Schema => ({
  name,
  in: "header",
  required: true,
  description,
  schema: { ...string, pattern },
});

function webhook(tag: string, type: string, idPrefix: string, post: Post): Schema {
  const { summary, data, answer } = post;
  return {
    operationId: type,
    tags: [tag],
    summary,
    security: [],
    parameters: [
      header("webhook-id", "The same each time that an event is sent.", `^${idPrefix}`),
      header("webhook-timestamp", "Unix seconds.", "^[0-9]+$"),
      header("webhook-signature", "One for each of `VXP_BACKEND_SECRETS`.", "^v1,"),
    ],
    requestBody: {
      required: true,
      ...is.jsonBody(object({ type: choice(type), timestamp: is.time, data })),
    },
    responses: answer
      ? { 200: { description: "The answer.", ...is.jsonBody(answer) } }
      : { "2XX": { description: "Taken. The body is ignored." } },
  };
}

const webhooksOf = (tag: string, idPrefix: string, posts: Record<string, Post>) =>
  Object.entries(posts).map(([type, post]) => [type, { post: webhook(tag, type, idPrefix, post) }]);

export const webhooks: Schema = Object.fromEntries([
  ...webhooksOf("events", "evt_", events),
  ...webhooksOf("calls", "call_", calls),
]);
