// Authority is checked again after the last await. These tests act during that await.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { serve } from "../support/server.js";
import { startWorld } from "../support/world.js";

const { edge, company, establish } = await startWorld();

let hold;
const gate = await serve(async () => {
  await hold?.();
  return new Response();
});
after(gate.close);
await edge.restart({ signingGate: gate.url });

/** Starts `calls`, runs `meanwhile` once `count` signatures wait, and gives the result of `calls`. */
async function whileSigning(count, calls, meanwhile) {
  const waiting = [];
  hold = () => new Promise((release) => waiting.push(release));
  const result = calls();
  await eventually(() => waiting.length >= count);
  hold = undefined;
  await meanwhile?.();
  for (const release of waiting) release();
  return result;
}

test("invariant 1: the limit is charged before anything is signed", async () => {
  const { send } = await establish({ limits: { max_per_day: 1 } });
  const second = async () => refused(await send(), 429, "relationship_limit_exceeded");
  ok(await whileSigning(1, send, second), 201);
});

test("invariant 1: of requests that wait for their signatures together, each is sent once", async () => {
  const { user, send, remaining } = await establish({ limits: { max_per_day: 4 } });
  const sent = await whileSigning(3, () => atOnce(3, () => send()));
  const records = sent.map((response) => ok(response, 201));
  assert.equal(new Set(records.map((record) => record.outbox_id)).size, 3);
  assert.deepEqual(
    records.map((record) => [record.delivery, record.attempts.length]),
    Array.from({ length: 3 }, () => ["entregado", 1]),
  );
  assert.deepEqual([user.messages.length, await remaining()], [3, 1]);
});

test("invariant 1: a repeat finds the request that is being signed", async () => {
  const { user, send } = await establish();
  const once = () => send({}, { "idempotency-key": "once" });
  let repeat;
  const first = await whileSigning(1, once, async () => (repeat = await once()));
  assert.equal(ok(repeat, 200).outbox_id, ok(first, 201).outbox_id);
  assert.equal(user.messages.length, 1);
});

test("invariant 3: a message whose relationship expires while it is signed is never sent", async () => {
  const { user, send } = await establish({ limits: { duration_seconds: 3600 } });
  const record = ok(await whileSigning(1, send, () => edge.advance(3600)), 201);
  assert.deepEqual([record.failure, record.attempts], [{ code: "relationship_expired" }, []]);
  assert.deepEqual(user.messages, []);
});

test("invariant 3: a message whose relationship is revoked while it is signed is never sent", async () => {
  const { user, path, send } = await establish();
  const record = ok(await whileSigning(1, send, () => company.delete(path).then(ok)), 201);
  assert.deepEqual([record.failure, record.attempts], [{ code: "relationship_revoked" }, []]);
  assert.deepEqual(user.messages, []);
});

test("invariant 3: an answer does not count if a revocation comes while its receipt is signed", async () => {
  const { user, path, send } = await establish();
  const question = ok(await send(), 201);
  const reply = () => user.reply(question, "keep");
  refused(
    await whileSigning(1, reply, () => company.delete(path).then(ok)),
    403,
    "relationship_revoked",
  );
});

test("invariant 4: of two answers whose receipts are both being signed, one counts", async () => {
  const { user, send } = await establish();
  const question = ok(await send(), 201);
  const replies = () => atOnce(2, (index) => user.reply(question, ["keep", "return"][index]));
  assert.deepEqual(tally(await whileSigning(2, replies)), { 200: 1, "409 already_answered": 1 });
});
