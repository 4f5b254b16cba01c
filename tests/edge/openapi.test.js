// Every call here is checked against the OpenAPI document. The last tests require that none of its
// routes, statuses and posts was left out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Webhook } from "standardwebhooks";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { MINUTE } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import * as contract from "../support/contract.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending, withHistory } from "../support/history.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import {
  CAPABILITY,
  NOTICE,
  QUESTION,
  loanOf,
  newBackendSecret,
  testConfig,
  unique,
} from "../support/setup.js";
import { startWorld } from "../support/world.js";

const [PROPOSAL, READ] = ["loan.propose_extension", "loan.read"];
const usual = testConfig({});
const world = await startWorld({
  config: {
    actions: [
      ...usual.actions,
      {
        id: PROPOSAL,
        kind: "proposal",
        capability: CAPABILITY,
        wording: { en: "Offer more time" },
      },
    ],
    capabilities: [
      ...usual.capabilities,
      { id: READ, effect: "read", target_member: "loan_ref", wording: { en: "See a loan" } },
    ],
    rate_limits: { code_misses_per_customer: 1 },
  },
});
const { edge, backend, company, agent, establish } = world;
const { ask } = hostedCustomers(world);
Object.assign(backend.on, lending, { "capability.read": () => ({ result: { due: "Friday" } }) });

/** `operationId` and status. */
const seen = new Set();

async function call(route, body, headers = {}) {
  const [method, path] = route.split(" ");
  const answer = await company.call(method, path, body, headers);
  const url = `${edge.issuer}/company/v1${path}`;
  seen.add(`${contract.checkCall({ method, url, headers, body }, answer)} ${answer.status}`);
  return answer;
}

/** The backend gives this answer to the next post of this type. */
function answerOnce(type, answer) {
  if (!(answer instanceof Response)) contract.checkAnswer(type, answer);
  const usualAnswer = backend.on[type];
  backend.on[type] = () => {
    backend.on[type] = usualAnswer;
    return answer;
  };
}

const failOnce = (type) => answerOnce(type, new Response(null, { status: 500 }));

test("the document is valid OpenAPI 3.1, and every reference in it resolves", async () => {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(JSON.parse(contract.documentText)), { valid: true });
  assert.equal(validator.version, "3.1");
  validator.resolveRefs();
});

test("the checks notice a member that is missing, mistyped or not in the document", async () => {
  const { path } = await establish();
  const request = { method: "GET", url: `${edge.issuer}/company/v1${path}` };
  const answer = await company.get(path);
  for (const change of [{ state: undefined }, { expires_at: "soon" }, { colour: "red" }]) {
    const changed = { ...answer, body: { ...answer.body, ...change } };
    assert.throws(() => contract.checkCall(request, changed), /the 200 of relationship/);
  }
});

for (const way of ["customers", "relationships"]) {
  test(`sending through /${way}`, async () => {
    const actions = [QUESTION, NOTICE, PROPOSAL];
    const { customer, id, path } = await establish({ actions, limits: { max_per_day: 3 } });
    const route = `POST /${way}/${way === "customers" ? customer : id}/requests`;
    const send = (members, headers) =>
      call(route, requestBody(customer, members), { "idempotency-key": unique("key"), ...headers });
    const proposal = { action: PROPOSAL, summary: undefined, parameters: {} };

    const once = { "idempotency-key": "once" };
    ok(await send({ expires_in: 60, metadata: { ticket: 7 } }, once), 201);
    ok(await send({ expires_in: 60, metadata: { ticket: 7 } }, once), 200);
    refused(await send({}, once), 409, "idempotency_key_reused");
    refused(await call(route, requestBody(customer)), 400, "idempotency_key_required");
    refused(await send({ colour: "red" }), 400, "invalid_request");
    refused(await send({ summary: "x".repeat(40_000) }), 413, "payload_too_large");
    refused(await send({ target: { id: "1", customer_id: "other" } }), 404, "target_not_found");
    ok(await send({ action: NOTICE }, { prefer: "respond-async" }), 202);

    ok(await send(proposal), 201);
    refused(await send(), 429, "relationship_limit_exceeded");
    const { next } = ok(await call(`GET ${path}/outbox?limit=2`));
    ok(await call(`GET ${path}/outbox?cursor=${next}`));
    ok(await call(`DELETE ${path}`));
    refused(await send(), 403, "relationship_revoked");

    const other = await establish({ customer, actions });
    const propose = () =>
      call(route.replace(id, other.id), requestBody(customer, proposal), {
        "idempotency-key": unique("key"),
      });
    failOnce("operation.quote");
    refused(await propose(), 502, "backend_unavailable");
    answerOnce("operation.quote", { refused: "reserved by someone else" });
    refused(await propose(), 422, "quote_unavailable");
    answerOnce("operation.quote", { found: false });
    refused(await propose(), 404, "target_not_found");
  });
}

test("answers, cancellations and failed deliveries", async () => {
  const { user, send } = await establish();
  const [answered, open] = [ok(await send(), 201), ok(await send(), 201)];
  ok(await user.reply(answered, "keep"));
  refused(await call(`POST /outbox/${answered.outbox_id}/cancel`), 409, "already_answered");
  ok(await call(`POST /outbox/${open.outbox_id}/cancel`));
  user.inbox = () => Response.json({ error: "unwanted" }, { status: 400 });
  for (const { outbox_id } of [answered, ok(await send(), 201)]) {
    ok(await call(`GET /outbox/${outbox_id}`));
  }
});

test("reading and revoking", async () => {
  const { customer, path, decided } = await establish({ capability: true });
  const [own, delegation] = [`/customers/${customer}`, `/delegations/${decided.delegation_id}`];
  for (const route of [
    `GET ${path}`,
    `GET ${own}/relationships`,
    `GET ${own}/overview?locale=es`,
    `DELETE ${own}${path}`,
    `DELETE ${own}/relationships`,
    `DELETE ${own}${delegation}`,
    `DELETE ${delegation}`,
  ]) {
    ok(await call(route));
  }
});

test("consent", async () => {
  const { customer, device } = await ask();
  const view = (id, code = device.user_code) => call(`GET /consents/${code}?customer_id=${id}`);
  const decide = (customer_id, members, code = device.user_code) =>
    call(`POST /consents/${code}/decision`, {
      customer_id,
      evidence: { method: "passkey", session: "s1" },
      approved: true,
      relationship: { limits: { max_per_day: 1 } },
      ...members,
    });

  for (const attempt of [view, decide]) {
    failOnce("resource.describe");
    refused(await attempt(customer.id), 502, "backend_unavailable");
  }
  const { view_id } = ok(await view(customer.id));
  ok(await view("someone-else"));
  refused(await decide("someone-else"), 400, "invalid_authorization_details");
  refused(await decide(customer.id, { view_id: "en.stale" }), 409, "view_changed");
  ok(await decide(customer.id, { view_id }));
  ok(
    await decide(
      customer.id,
      { approved: false },
      (await ask({ capability: false })).device.user_code,
    ),
  );
  ok(await call(`GET /customers/${customer.id}/consents`));

  for (const miss of [(id) => view(id, "BCDF-GHJK"), (id) => decide(id, {}, "BCDF-GHJK")]) {
    const guesser = unique("customer");
    refused(await miss(guesser), 404, "consent_not_found");
    await eventually(async () => (await miss(guesser)).status === 429);
  }
  const late = await ask();
  await edge.advance(10 * MINUTE);
  refused(await decide(late.customer.id, {}, late.device.user_code), 410, "consent_expired");
});

test("the hosted sign-in and a read capability", async () => {
  const { customer, device, link } = await ask();
  await new Visitor().signIn(link, customer);
  ok(await company.decide(device.user_code, customer.id));

  const [user, loan_ref] = [await agent.user(), loanOf(customer.id)];
  const details = [relationshipEntry(), { ...capabilityEntry(loan_ref), actions: [READ] }];
  const reading = ok(await agent.requestConsent(details));
  ok(await company.decide(reading.user_code, customer.id));
  ok(await user.redeem(reading));
  const headers = { "idempotency-key": unique("key") };
  ok(await user.call("POST", "/requests", { operation: READ, target: { loan_ref } }, { headers }));
});

test("an operation through a counter, a review and a settlement", async () => {
  const link = await establish({ capability: true });
  const first = ok(await askToExtend(link), 201);
  const counter = { proposed_terms: { review: true }, note: "Longer, please" };
  const second = ok(
    await link.user.call("POST", `/proposals/${first.proposal.id}/counter`, counter),
  );
  ok(await accept(link, second), 202);
  const path = `/operations/${first.operation_id}`;
  const { terms_digest } = ok(await call(`GET ${path}`));
  const review = { decision: "approved", terms_digest, role: "librarian" };
  const settle = (outcome) => call(`POST ${path}/settle`, { outcome });

  refused(await settle("failed"), 409, "not_waiting");
  refused(
    await call(`POST ${path}/review`, { ...review, terms_digest: "x" }),
    409,
    "terms_changed",
  );
  answerOnce("operation.read_back", { observed: { days: 1 } });
  assert.equal(ok(await call(`POST ${path}/review`, review)).waiting_for, "settlement");
  ok(await link.user.call("POST", `/requests/${first.request_id}/cancel`), 202);
  ok(await call(`GET /customers/${link.customer}/operations`));
  refused(await call(`DELETE /customers/${link.customer}`), 409, "operation_unsettled");
  answerOnce("operation.read_back", { observed: { days: 2 } });
  refused(await settle("succeeded"), 409, "read_back_mismatch");
  ok(await settle("failed"));
  ok(await call(`GET ${path}/proof`));
});

test("health, undelivered events, export and erasure", async (t) => {
  ok(await call("GET /health"));
  ok(await call("POST /health/accept", { changed: "issuer" }));
  failOnce("health.checked");
  refused(await call("GET /health"), 503, "temporarily_unavailable");

  backend.on["relationship.created"] = () => new Response(null, { status: 500 });
  t.after(() => delete backend.on["relationship.created"]);
  const own = `/customers/${(await withHistory(world)).customer}`;
  const { event_id } = ok(await call(`GET ${own}/events`)).events.at(-1);
  ok(await call(`GET /events/${event_id}`));
  ok(await call(`POST /events/${event_id}/replay`));
  ok(await call(`POST ${own}/events/replay`));
  const { records } = ok(await call(`GET ${own}/export`));
  assert.equal(new Set(records.map(({ type }) => type)).size, 7);
  ok(await call(`DELETE ${own}`));
});

test("every route wants the key, and an unknown id is 404", async () => {
  const bodies = {
    review: { decision: "denied", terms_digest: "x", role: "librarian" },
    settle: { outcome: "failed" },
  };
  for (const { operationId, method, path, responses } of contract.operations) {
    const route = `${method} ${path.replaceAll(/\{\w+\}/g, "unknown")}`;
    refused(await call(route, undefined, { authorization: null }), 401, "invalid_api_key");
    if (responses[404] && !seen.has(`${operationId} 404`)) {
      ok(await call(route, bodies[operationId]), 404);
    }
  }
});

test("the routes across customers", async () => {
  const { customer, user, send } = await establish({ limits: { max_per_day: 10 } });
  const [asked, undecided] = [ok(await send(), 201), ok(await agent.requestConsent())];
  ok(await user.reply(asked, "keep"));
  const withdrawn = ok(await company.cancel(ok(await send(), 201)));
  user.inbox = () => new Response(null, { status: 400 });
  const [notice, failed] = [ok(await send({ action: NOTICE }), 201), ok(await send(), 201)];
  for (const { outbox_id } of [withdrawn, failed, { outbox_id: "out_x" }])
    await call(`POST /outbox/${outbox_id}/retry`);

  const body = { requests: [requestBody(customer), requestBody("nobody")] };
  const create = (it, key) => call("POST /batches", it, { "idempotency-key": key });
  const { batch_id } = ok(await create(body, "one"), 202);
  await create({ ...body, dry_run: true }, "one");
  await create({ requests: [] }, "two");
  await call("POST /batches/check", {
    requests: [{ ...requestBody(customer), action: "no.such" }],
  });
  await backend.next("batch.finished");
  for (const id of [batch_id, "bat_x"]) {
    for (const route of [
      `GET /batches/${id}`,
      `GET /batches/${id}/items`,
      `POST /batches/${id}/cancel`,
    ])
      await call(route);
  }

  const status = `PUT /agents/${encodeURIComponent(agent.clientId)}`;
  ok(await call(status, { status: "blocked", reason: "A test" }));
  await call(`POST /outbox/${notice.outbox_id}/retry`);
  await call(`GET /consents/${undecided.user_code}?customer_id=${customer}`);
  await call(`POST /consents/${undecided.user_code}/decision`, {
    customer_id: customer,
    evidence: { method: "password" },
    approved: false,
  });
  ok(await call(status, { status: "allowed" }));
  ok(await call("PUT /pause", { paused: false }));
  const { key_id } = ok(await call("POST /keys", { name: "A test", scopes: ["read"] }), 201);
  await call("POST /customers/find", { contact: "someone@example.com" });
  answerOnce("customers.find", new Response(null, { status: 500 }));
  await call("POST /customers/find", { contact: "someone@example.com" });
  ok(await call(`POST /customers/${customer}/reindex`));
  for (const name of [
    "outbox",
    "relationships",
    "operations",
    "events",
    "audit",
    "stats",
    "metrics",
    "batches",
    "agents",
    "keys",
    "pause",
    "configuration",
  ]) {
    ok(await call(`GET /${name}`));
  }
  ok(await call("POST /events/replay"));
  ok(await call(`DELETE /keys/${key_id}`));
  await call(`DELETE /keys/${key_id}`);
});

test("each status that a route lists as its own was answered", () => {
  const unseen = contract.operations.flatMap(({ operationId, responses }) =>
    Object.keys(responses)
      .filter((status) => !responses[status].$ref)
      .map((status) => `${operationId} ${status}`)
      .filter((outcome) => !seen.has(outcome)),
  );
  assert.deepEqual(unseen, []);
});

test("each type of post was sent as described, and the mock backend's answers are allowed", async () => {
  for (const type of contract.postTypes) await backend.next(type);
  backend.posts.forEach(contract.checkPost);
  for (const { id, type, data } of backend.posts) {
    if (id.startsWith("call_") && backend.on[type])
      contract.checkAnswer(type, backend.on[type](data));
  }
});

test("standardwebhooks verifies an event, but not with another body or secret", async () => {
  const { id } = await establish();
  await backend.next("relationship.created", { relationship_id: id });
  const [{ text, headers }] = backend.received("relationship.created", { relationship_id: id });
  const webhook = new Webhook(edge.secrets.VXP_BACKEND_SECRETS);
  assert.equal(webhook.verify(text, headers).data.relationship_id, id);
  assert.throws(() => webhook.verify(text.replace("active", "revoked"), headers), /signature/);
  assert.throws(() => new Webhook(newBackendSecret()).verify(text, headers), /signature/);
});
