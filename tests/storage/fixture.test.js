// Today's build opens the databases that version 0.1.0 wrote, at the moment when it left them.
// The tests follow one another.

import assert from "node:assert/strict";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { DAY, MINUTE, clock } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend } from "../support/history.js";
import { ok, refused } from "../support/http.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { startFixtureWorld } from "./world.js";

const packed = readFileSync(join(import.meta.dirname, "0.1.0.json.gz"));
const { madeAt, scenes, exports, databases } = JSON.parse(gunzipSync(packed));
const { edge, backend, company, native, poppyAgent } = await startFixtureWorld();

await edge.kill();
for (const [name, bytes] of Object.entries(databases)) {
  const file = join(edge.stateFolder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, bytes, "hex");
}
const objects = storedObjects(edge.stateFolder);
clock.offsetMs += madeAt - Date.now();
await edge.start();

async function linkOf({ customer, sub, tokens }) {
  const user = await native.agent.user(sub);
  ok(await user.refresh(tokens));
  return { customer, user };
}

const anyConversation = await poppyAgent.user().open();
const conversationOf = ({ user, conversation }) =>
  Object.assign(anyConversation.as(poppyAgent.user(user)), conversation, { unseen: [] });

test("every kind of record and of timer that it has is still known", () => {
  const root = join(import.meta.dirname, "../../src");
  const source = globSync(`${root}/**/*.rs`).map((file) => readFileSync(file, "utf8"));
  const names = (pattern) => [...source.join().matchAll(pattern)].map(([, name]) => name);
  const rows = objects.flatMap((object) => object.rows);
  const kinds = new Set(rows.map(({ key }) => key.split("/")[0]));
  assert.deepEqual(kinds.difference(new Set(names(/const KIND: .* = "(\w+)"/g))), new Set());

  const timers = rows.filter(({ key }) => key.startsWith("timer/"));
  const jobs = new Set(timers.map(({ key }) => key.match(/"(\w+)"/)[1].replaceAll("_", "")));
  const known = new Set(names(/\bJob::(\w+)/g).map((name) => name.toLowerCase()));
  assert.deepEqual(jobs.difference(known), new Set());
  assert.equal(jobs.size, 8);
});

test("each customer's export has all that it had", async () => {
  for (const [customer, records] of Object.entries(exports)) {
    const exported = ok(await company.get(`/customers/${customer}/export?limit=500`));
    assert.partialDeepStrictEqual(exported.records, records);
  }
});

test("its customers join the lists when their objects wake", async () => {
  for (const [kind, name] of [
    ["relationship", "relationships"],
    ["outbox", "outbox"],
    ["operation", "operations"],
  ]) {
    const idsOf = (items) => items.map((item) => item[`${kind}_id`]).toSorted();
    const own = Object.values(exports).flatMap((records) =>
      records.filter(({ type }) => type === kind),
    );
    assert.ok(own.length > 0);
    await eventually(async () => {
      assert.deepEqual(
        idsOf(ok(await company.get(`/${name}`))[name]),
        idsOf(own.map(({ data }) => data)),
      );
      return true;
    });
  }
});

test("a used jti stays used, and what waited for the person goes on", async () => {
  const { sub, jti, request, device } = scenes.withoutAccount;
  const user = await native.agent.user(sub);
  const form = { assertion: await user.assertion({ jti }) };
  refused(await user.session({ form }), 400, "invalid_grant", /jti/);
  ok(await user.session());
  assert.partialDeepStrictEqual(
    ok(await user.call("GET", `/requests/${request.request_id}`)),
    request,
  );
  ok(await company.decide(device.user_code, "a-later-customer"));
  assert.equal(ok(await user.redeem(device)).relationships.length, 1);
});

test("keys, limits, questions and proposals hold", async () => {
  const { customer, path, question, proposal } = scenes.busy;
  const link = await linkOf(scenes.busy);
  const send = (headers) => company.send(path, requestBody(customer), headers);
  assert.equal(ok(await send({ "idempotency-key": "open" })).outbox_id, question.outbox_id);
  ok(await send(), 201);
  refused(await send(), 429, "relationship_limit_exceeded");
  ok(await link.user.reply(question, "keep"));
  assert.equal(ok(await accept(link, proposal)).state, "succeeded");
});

test("a revocation holds", async () => {
  const { customer, path } = scenes.revoked;
  refused(await company.send(path, requestBody(customer)), 403, "relationship_revoked");
});

test("an operation in doubt keeps its lock, and is settled without a second execution", async () => {
  const { operation_id } = scenes.inDoubt.operation;
  refused(await askToExtend(await linkOf(scenes.inDoubt)), 409, "resource_busy");
  const settle = `/operations/${operation_id}/settle`;
  assert.equal(ok(await company.call("POST", settle, { outcome: "succeeded" })).state, "succeeded");
  assert.deepEqual(backend.received("operation.execute", { operation_id }), []);
});

test("a conversation has its events, and its question takes an answer", async () => {
  const { events, question } = scenes.asked;
  const conversation = conversationOf(scenes.asked);
  assert.partialDeepStrictEqual(ok(await conversation.read()).events, events);
  const receipt = await conversation.answer({ alert_id: question.alert_id, decision: "keep" });
  assert.equal(receipt.type, "reply_receipt");
});

test("an erasure that was cut short can be finished", async () => {
  const { customer } = scenes.erased;
  ok(await company.delete(`/customers/${customer}`));
  assert.deepEqual(ok(await company.get(`/customers/${customer}/export`)).records, []);
});

test("the timers finish what was under way", async () => {
  delete backend.on["question.ended"];
  await edge.advance(11 * MINUTE);
  await wakeAll(edge, objects);
  await native.outbox(scenes.busy.undelivered, ({ delivery }) => delivery === "entregado");
  assert.equal((await conversationOf(scenes.unannounced).next()).type, "relationship_agreement");
  assert.equal((await conversationOf(scenes.unanswered).next()).type, "relationship_offer");
  const events = `/customers/${scenes.revoked.customer}/events`;
  await eventually(async () => ok(await company.get(events)).events.length === 0);
});

test("every record is read to its end, and deletes itself", async () => {
  await eventually(async () => {
    await edge.advance(400 * DAY);
    await wakeAll(edge, objects);
    await edge.kill();
    const names = new Set(objects.map(({ file }) => file));
    const left = storedObjects(edge.stateFolder).filter(({ file }) => names.has(file));
    await edge.start();
    return assert.deepEqual(left, []) ?? true;
  });
  const faults = edge.logs.filter((line) => /panic|server_error|timer_failed/.test(line));
  assert.deepEqual(faults, []);
});
