// Two keys are never taken for one, and one key is the same however it travels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createCompanyClient } from "vxp-relationship/company";
import { requestBody } from "../support/company.js";
import { askToExtend, lending } from "../support/history.js";
import { ok, refused } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, backend, establish } = await startWorld({
  config: { ceilings: { max_per_day: 50 } },
});
Object.assign(backend.on, lending);
const client = createCompanyClient({ issuer: edge.issuer, apiKey: edge.secrets.VXP_API_KEYS });

const send = ({ customer }, idempotencyKey) =>
  client.send(requestBody(customer), { idempotencyKey });
/** Node's `fetch` writes each character of a header as one byte. */
const asUtf8 = (key) => Buffer.from(key).toString("latin1");

test("the client's keys stay apart in any script, and each repeats as itself", async () => {
  const link = await establish({ limits: { max_per_day: 50 } });
  const keys = ["order-Å1", "order-Ö1", "order-%C3%851", asUtf8("order-Å1"), "order-A\u030a1"];
  keys.push("注文-1", "注文-2", "📦", "📦".repeat(255), "a\nb", "\u00a0a", "a");
  const sendEach = () => Promise.all(keys.map(async (key) => (await send(link, key)).outbox_id));
  const first = await sendEach();
  assert.equal(new Set(first).size, keys.length);
  assert.deepEqual(await sendEach(), first);
  assert.equal(link.user.messages.length, keys.length);
});

test("a key that was sent as plain ASCII or UTF-8 is the client's same key", async () => {
  const link = await establish({ limits: { max_per_day: 50 } });
  for (const key of ["order 1", "100%", "%C3%85", 'a+b/"c"', "a\tb", "Å 50%", "注文📦", 1042]) {
    const first = ok(await link.send({}, { "idempotency-key": asUtf8(String(key)) }), 201);
    assert.equal((await send(link, key)).outbox_id, first.outbox_id, key);
  }
});

test("the client refuses a key or an id that would change on the way", async () => {
  const link = await establish();
  for (const key of [" a", "a ", "a\r\n", "\tÅ"]) {
    await assert.rejects(send(link, key), /idempotencyKey .* begins or ends with white space/);
  }
  const half = "📦".slice(0, 1);
  await assert.rejects(send(link, half), /idempotencyKey .* half of a character/);
  await assert.rejects(client.eraseCustomer(half), /is not an identifier/);
  await assert.rejects(client.consentView("BCDF-GHJK", half), /is not an identifier/);
  assert.equal(link.user.messages.length, 0);
});

test("a key in Latin-1 is refused, from a company and from an agent", async () => {
  const link = await establish({ capability: true });
  const notUtf8 = (answer) => refused(answer, 400, "invalid_request", /Idempotency-Key.* UTF-8/);
  notUtf8(await link.send({}, { "idempotency-key": "order-Å1" }));
  notUtf8(await askToExtend(link, { key: "order-Å1" }));
  const encoded = (key, encoding) =>
    link.send({}, { "idempotency-key": key, "idempotency-key-encoding": encoding });
  notUtf8(await encoded("order-%C51", "percent"));
  refused(await encoded("b3JkZXI", "base64"), 400, "invalid_request", /Idempotency-Key-Encoding/);
  assert.equal(link.user.messages.length, 0);
  ok(await askToExtend(link, { key: asUtf8("order-Å1") }), 201);
});
