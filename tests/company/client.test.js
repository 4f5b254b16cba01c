// The `/company` entry on both sides of a real edge.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CompanyApiError,
  createBackendHandler,
  createCompanyClient,
} from "vxp-relationship/company";
import { requestBody } from "../support/company.js";
import { checkCall, operations } from "../support/contract.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending } from "../support/history.js";
import { ok, read } from "../support/http.js";
import { serve } from "../support/server.js";
import { unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, agent, establish } = await startWorld();
const { issuer } = edge;
const apiKey = edge.secrets.VXP_API_KEYS;

const answers = [];
const refusedCustomers = new Set();
const calls = { ...lending, "resource.describe": backend.on["resource.describe"] };
const handle = createBackendHandler({
  secret: edge.secrets.VXP_BACKEND_SECRETS,
  calls,
  events: {
    "question.ended": (record) => void answers.push(record),
    "relationship.created": ({ customer_id }) => assert.ok(!refusedCustomers.has(customer_id)),
  },
  onError() {},
});
for (const type of [...Object.keys(calls), "question.ended", "relationship.created"]) {
  backend.on[type] = (_, { url, headers, text }) =>
    handle(new Request(url, { method: "POST", headers, body: text }));
}

const called = new Set();
const client = createCompanyClient({
  issuer,
  apiKey,
  async fetch(url, init) {
    const response = await fetch(url, init);
    const request = { ...init, url, body: init.body && JSON.parse(init.body) };
    called.add(checkCall(request, await read(response.clone())));
    return response;
  },
});

const send = (customer, options) =>
  client.send(requestBody(customer), { idempotencyKey: unique("key"), ...options });

test("a question goes from consent to its answer, for a customer whose id needs escaping", async () => {
  const [customer_id, user] = ["josé/a b?c#d%", await agent.user()];
  const device = ok(await agent.requestConsent());
  const { view_id, locale } = await client.consentView(device.user_code, customer_id, "es");
  assert.equal(locale, "es");
  const decision = { customer_id, evidence: { method: "password" }, view_id };
  await client.decide(device.user_code, { ...decision, approved: true, relationship: true });
  const [{ relationship_id }] = ok(await user.redeem(device)).relationships;
  assert.equal((await client.consents(customer_id)).consents[0].view_confirmed, true);
  assert.equal((await client.relationship(relationship_id)).customer_id, customer_id);
  assert.equal((await client.overview(customer_id, "es")).agents.length, 1);

  const question = await send(customer_id);
  ok(await user.reply(question, "keep"));
  const ended = await eventually(() => answers.find((it) => it.outbox_id === question.outbox_id));
  assert.equal(ended.question.decision, "keep");
  assert.deepEqual(await client.outboxRecord(question.outbox_id), ended);
});

test("sending takes a relationship and need not wait, and a list continues at its cursor", async () => {
  const { customer, id } = await establish();
  await establish({ customer });
  const first = await send(customer, { relationshipId: id, respondAsync: true });
  assert.deepEqual([first.relationship_id, first.delivery], [id, "pendiente"]);
  const second = await send(customer, { relationshipId: id });
  assert.equal((await client.cancel(second.outbox_id)).question.state, "cancelled");

  const { next } = await client.outbox(id, { limit: 1 });
  const rest = await client.outbox(id, { cursor: next });
  assert.partialDeepStrictEqual(rest, { outbox: [{ outbox_id: first.outbox_id }], next: null });
});

test("each way to revoke says who did it", async () => {
  for (const [by, revoke] of [
    ["empresa", ({ id }) => client.revoke(id)],
    ["empresa", ({ customer }) => client.revokeAll(customer)],
    ["empresa", ({ decided }) => client.revokeDelegation(decided.delegation_id)],
    ["usuario", ({ customer, id }) => client.revokeForPerson(customer, id)],
    ["usuario", (it) => client.revokeDelegationForPerson(it.customer, it.decided.delegation_id)],
  ]) {
    const link = await establish();
    await revoke(link);
    assert.equal((await client.relationships(link.customer)).relationships[0].revoked.by, by);
  }
});

test("staff review and settle an operation", async (t) => {
  const link = await establish({ capability: true });
  ok(await accept(link, ok(await askToExtend(link, { parameters: { review: true } }), 201)), 202);
  const [{ operation_id, terms_digest }] = (await client.operations(link.customer)).operations;
  t.mock.method(calls, "operation.read_back", () => ({ observed: { days: 1 } }), { times: 1 });
  await client.review(operation_id, { decision: "approved", terms_digest, role: "librarian" });
  assert.equal((await client.operation(operation_id)).waiting_for, "settlement");
  assert.equal((await client.settle(operation_id, "succeeded")).state, "succeeded");
  assert.equal((await client.proof(operation_id)).op, operation_id);
});

test("support replays an event whose function threw, then exports and erases", async () => {
  assert.equal((await client.health()).checks.backend, "ok");
  assert.equal((await client.acceptChange("issuer")).accepted, "issuer");
  const customer = unique("customer");
  refusedCustomers.add(customer);
  await establish({ customer });
  const [{ event_id }] = (await client.events(customer)).events;
  assert.equal((await client.event(event_id)).type, "relationship.created");
  assert.deepEqual(await client.replayEvent(event_id), { replayed: 1 });
  assert.deepEqual(await client.replayEvents(customer), { replayed: 1 });
  assert.equal((await client.exportCustomer(customer)).records.length, 4);
  await client.eraseCustomer(customer);
  assert.deepEqual(await client.exportCustomer(customer), { records: [], next: null });
});

test("lists, batches, keys, statuses and the pause", async () => {
  const { customer: customer_id } = await establish();
  const body = { requests: [requestBody(customer_id)] };
  assert.deepEqual(await client.checkBatch(body), { faults: [] });
  const { batch_id } = await client.as("Zoë").createBatch(body, { idempotencyKey: "vuelo-Ñ" });
  await eventually(async () => (await client.batch(batch_id)).state === "done");
  assert.equal((await client.cancelBatch(batch_id)).state, "done");
  assert.equal((await client.batches()).batches[0].batch_id, batch_id);
  const [{ outbox_id }] = (await client.batchItems(batch_id)).items;
  assert.equal((await client.retry(outbox_id)).delivery, "entregado");
  assert.deepEqual(await client.reindex(customer_id), { reindexed: true });
  assert.equal((await client.listOutbox({ batch_id })).outbox[0].outbox_id, outbox_id);
  assert.equal((await client.listRelationships({ customer_id })).relationships.length, 1);
  assert.deepEqual((await client.listOperations({ customer_id })).operations, []);
  assert.deepEqual((await client.listEvents({ state: "abandoned" })).events, []);
  assert.equal((await client.replayListedEvents({ state: "abandoned" })).replayed, 0);
  await eventually(async () => (await client.audit({ actor: "Zoë" })).audit.length === 1);
  assert.ok((await client.stats({ by: "client_id" })).stats[0].sent > 0);
  assert.match(await client.metrics(), /vxp_paused 0/);
  assert.deepEqual(await client.findCustomers("a@example.com"), { customer_ids: [] });
  assert.equal((await client.configuration()).company, "Alder Library");

  const { key_id } = await client.createKey({ name: "A test", scopes: ["read"] });
  assert.equal((await client.keys()).keys[0].key_id, key_id);
  assert.equal((await client.revokeKey(key_id)).name, "A test");
  await client.setAgentStatus(agent.clientId, { status: "allowed" });
  assert.equal((await client.agents({ status: "allowed" })).agents[0].client_id, agent.clientId);
  assert.deepEqual(
    [await client.setPause(false), await client.pause()],
    [{ paused: false }, { paused: false }],
  );
});

test("the client has made every call of the OpenAPI document", () => {
  assert.deepEqual(called, new Set(operations.map(({ operationId }) => operationId)));
});

test("a refusal throws with its status, code, wait and request id", async () => {
  const { customer } = await establish({ limits: { max_per_day: 1 } });
  await send(customer);
  const error = await send(customer).catch((thrown) => thrown);
  assert.ok(error instanceof CompanyApiError && error.retryAfter > 0);
  assert.deepEqual([error.status, error.code], [429, "relationship_limit_exceeded"]);
  await edge.logged(`"${error.requestId}"`, error.code);
  await assert.rejects(send(customer, { idempotencyKey: undefined }), {
    code: "idempotency_key_required",
  });
});

test("an id that would lead to another route is refused before any call", async () => {
  for (const id of ["", ".", "..", undefined]) {
    await assert.rejects(client.revokeForPerson("cus_a", id), /is not an identifier/);
  }
});

test("settings are read as people paste them, and a missing one is named", async () => {
  const pasted = createCompanyClient({ issuer: ` ${issuer}/\r\n`, apiKey: ` ${apiKey}\r\n` });
  assert.equal((await pasted.health()).status, "ok");
  assert.throws(() => createCompanyClient({ issuer: "vxp.example.com", apiKey }), /issuer/);
  assert.throws(() => createCompanyClient({ issuer }), /apiKey/);
});

test("an answer that is not the edge's is an error, and no redirect is followed", async (t) => {
  for (const status of [200, 307, 502]) {
    const headers = { location: `${issuer}/company/v1/health` };
    const proxy = await serve(() => new Response("<html>", { status, headers }));
    t.after(proxy.close);
    const health = createCompanyClient({ issuer: proxy.url, apiKey }).health();
    await assert.rejects(health, { code: `http_${status}`, message: /did not answer as the edge/ });
  }
});
