// A number that the edge keeps or passes on comes back exactly, or is refused by its member's name.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CompanyClient, createBackendHandler } from "vxp-relationship/company";
import { Webhook } from "standardwebhooks";
import { PROPOSAL, READ, startOperations } from "../operations/world.js";
import { requestBody } from "../support/company.js";
import { ok, refused } from "../support/http.js";
import { newBackendSecret, unique } from "../support/setup.js";

const { edge, backend, company, establish, link, delegate } = await startOperations();
const client = new CompanyClient({ issuer: edge.issuer, apiKey: edge.secrets.VXP_API_KEYS });

const FLOATS = [0.9238829120510785, 5e-324, Number.MAX_VALUE, 1e20, 1e23, -(2 ** 70)].concat(
  Array.from({ length: 100 }, (_, index) => Math.sin(index)),
);
const INEXACT = ["18446744073709551617", "0.12345678901234567890", "1e400", "-1e-400"];

/** JSON text with `literal` in the place of the string "#". */
const written = (value, literal) => JSON.stringify(value).replace('"#"', literal);
const answering = (value, literal) => () => new Response(written(value, literal));
const related = () => establish({ limits: { max_per_day: 20 } });

test("metadata returns exactly in the answer, the record and the event", async () => {
  const { user, send } = await related();
  const metadata = { floats: FLOATS, text: '"1e400\\', "1e400": 1 };
  const sent = ok(await send({ metadata }), 201);
  ok(await user.reply(sent, "keep"));
  const { outbox_id } = sent;
  const read = ok(await company.get(`/outbox/${outbox_id}`));
  for (const record of [sent, read, await backend.next("question.ended", { outbox_id })]) {
    assert.deepEqual(record.metadata, metadata);
  }
});

test("a precondition reaches the execution exactly", async (t) => {
  const quote = { summary: "Later", terms: { due: "Friday" }, precondition: [FLOATS, "#"] };
  t.mock.method(backend.on, "operation.quote", answering(quote, "9007199254740993"));
  t.mock.method(backend.on, "operation.execute", () => ({ status: "refused", reason: "no" }));
  const { propose, accept } = await link();
  const view = await propose();
  await accept(view);
  const [{ data, text }] = backend.received("operation.execute", {
    operation_id: view.operation_id,
  });
  assert.deepEqual(data.precondition[0], FLOATS);
  assert.match(text, /,9007199254740993]/);
});

test("a request's number that would change is refused by name", async () => {
  const { customer, path, user } = await link();
  for (const literal of INEXACT) {
    for (const member of ["metadata", "parameters"]) {
      const body = requestBody(customer, { action: PROPOSAL, [member]: { a: [{}, { b: "#" }] } });
      const answer = await company.send(path, written(body, literal));
      refused(answer, 400, "invalid_request", new RegExp(`^${member}\\.a\\[1]\\.b: `));
    }
    const decision = written({ evidence: { score: "#" } }, literal);
    const decided = await company.call("POST", "/consents/BCDF-GHJK/decision", decision);
    refused(decided, 400, "invalid_request", /^evidence\.score: /);
    const asked = written({ parameters: { fee: "#" } }, literal);
    const headers = { "idempotency-key": unique("key") };
    const answer = await user.call("POST", "/requests", asked, { headers });
    refused(answer, 400, "invalid_request", /^parameters\.fee: /);
  }
});

test("so is the backend's, unless the edge has no use for its member", async (t) => {
  const quote = { summary: "Later", terms: { due: "Friday" } };
  const quoted = t.mock.method(backend.on, "operation.quote");
  const read = t.mock.method(backend.on, "capability.read");
  const { send } = await link();
  const { request } = await delegate({ entry: { actions: [READ] } });
  for (const literal of INEXACT) {
    quoted.mock.mockImplementation(answering({ ...quote, precondition: { row: "#" } }, literal));
    refused(await send(), 502, "backend_unavailable", /precondition\.row: /);
    read.mock.mockImplementation(answering({ result: { fine: "#" } }, literal));
    const answer = await request({ operation: READ, parameters: {} });
    refused(answer, 502, "backend_unavailable", /result\.fine: /);
  }
  quoted.mock.mockImplementation(answering({ ...quote, took: "#" }, INEXACT[1]));
  ok(await send(), 201);
});

test("the client keeps a 64-bit integer, and refuses what JSON would turn into null", async () => {
  const { customer } = await related();
  const send = (metadata) =>
    client.send(requestBody(customer, { metadata }), { idempotencyKey: unique("key") });
  const metadata = { id: 2n ** 53n + 1n, least: -(2n ** 63n), double: 2 ** 60, as: "1".repeat(20) };
  assert.deepEqual((await send(metadata)).metadata, metadata);
  await assert.rejects(send({ id: 2n ** 64n + 1n }), /metadata\.id: /);
  for (const score of [NaN, Infinity]) {
    await assert.rejects(send({ score }), { name: "TypeError", message: /score/ });
  }
});

test("so does the backend's handler", async () => {
  const secret = newBackendSecret();
  const calls = { "capability.read": ({ parameters }) => ({ result: parameters }) };
  const body = '{"type":"capability.read","data":{"parameters":{"id":9007199254740993}}}';
  const now = new Date();
  const headers = {
    "webhook-id": "call_1",
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": new Webhook(secret).sign("call_1", now, body),
  };
  const post = new Request(backend.url, { method: "POST", headers, body });
  const answer = await createBackendHandler({ secret, calls })(post);
  assert.equal(await answer.text(), '{"result":{"id":9007199254740993}}');
});
