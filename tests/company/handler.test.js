import assert from "node:assert/strict";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { createBackendHandler } from "vxp-relationship/company";
import { MINUTE } from "../support/clock.js";
import { ok, read, refused } from "../support/http.js";
import { newBackendSecret } from "../support/setup.js";

const ROUTE = "https://library.example/vxp/backend";
const TIMESTAMP = "2027-01-05T10:02:00.000Z";
const secret = newBackendSecret();

/** A post as the edge makes it. `sent` replaces its body after signing. */
function post(id, type, data, { key = secret, age = 0, sent } = {}) {
  const [body, at] = [JSON.stringify({ type, timestamp: TIMESTAMP, data }), new Date()];
  at.setSeconds(at.getSeconds() - age);
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": Math.floor(at / 1000),
    "webhook-signature": new Webhook(key).sign(id, at, body),
  };
  return new Request(ROUTE, { method: "POST", headers, body: sent ?? body });
}

function handler(options) {
  const handle = createBackendHandler({ secret, ...options });
  return async (request) => read(await handle(request));
}

test("an event reaches its function with its id, and one without a function is taken", async (t) => {
  const ended = t.mock.fn();
  const handle = handler({ events: { "question.ended": ended } });
  const data = { content: { summary: "¿Pediste 40 taladros? 🔧" } };
  ok(await handle(post("evt_1", "question.ended", data)), 204);
  ok(await handle(post("evt_2", "health.checked", {})), 204);
  assert.deepEqual(
    ended.mock.calls.map((call) => call.arguments),
    [[data, { id: "evt_1", timestamp: TIMESTAMP }]],
  );
});

test("a call gets its function's answer, and one without a function is refused by name", async () => {
  const handle = handler({
    calls: {
      "customers.find": async ({ contact }) => ({ customer_ids: [contact.value] }),
      "code.send": () => {},
    },
  });
  const found = await handle(post("call_1", "customers.find", { contact: { value: "cus_a" } }));
  assert.deepEqual(ok(found), { customer_ids: ["cus_a"] });
  assert.deepEqual(ok(await handle(post("call_2", "code.send", {}))), {});
  const missing = await handle(post("call_3", "operation.execute", {}));
  refused(missing, 501, "not_implemented", /operation\.execute/);
});

test("nothing is dispatched unless the edge signed these bytes a moment ago", async (t) => {
  const execute = t.mock.fn();
  const handle = handler({ calls: { "operation.execute": execute } });
  for (const changes of [
    { key: newBackendSecret() },
    { sent: '{"type": "operation.execute", "data": {}}' },
    { sent: "" },
    { age: 6 * MINUTE },
    { age: -6 * MINUTE },
  ]) {
    refused(
      await handle(post("call_1", "operation.execute", {}, changes)),
      401,
      "invalid_signature",
    );
  }
  const unsigned = new Request(ROUTE, { method: "POST", body: "{}" });
  refused(await handle(unsigned), 401, "invalid_signature", /headers/);
  refused(await handle(new Request(ROUTE)), 405, "method_not_allowed");
  const large = post("call_1", "operation.execute", { note: "x".repeat(300_000) });
  refused(await handle(large), 413, "payload_too_large");
  assert.equal(execute.mock.callCount(), 0);
});

test("a function that throws is a 500, and only onError learns what it threw", async (t) => {
  const [failure, onError] = [new Error("no row for ana@example.com"), t.mock.fn()];
  const fail = () => Promise.reject(failure);
  const handle = handler({ events: { "question.ended": fail }, onError });
  const body = refused(await handle(post("evt_1", "question.ended", {})), 500, "server_error");
  assert.doesNotMatch(body.error_description, /ana@/);
  assert.deepEqual(onError.mock.calls[0].arguments, [failure]);
});

test("several secrets overlap, as a list or as the variable is written", async () => {
  const other = newBackendSecret();
  for (const secrets of [[other, secret], `${other}, ${secret}\r\n`]) {
    for (const key of [other, secret]) {
      ok(await handler({ secret: secrets })(post("evt_1", "question.ended", {}, { key })), 204);
    }
  }
  for (const unusable of [undefined, "", [], "not a secret!", "whsec_"]) {
    assert.throws(() => createBackendHandler({ secret: unusable }), /VXP_BACKEND_SECRETS/);
  }
});
