// Invariant 5. No input panics, so the test's Worker causes these, and terminations too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, tally } from "../support/http.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const { edge, company, establish, outbox } = await startWorld();
const NEW_INSTANCE = "another wasm instance";

async function panic() {
  edge.logs.length = 0;
  const body = new URLSearchParams();
  const response = await fetch(`${edge.origin}/__panic`, { method: "POST", body });
  assert.equal(response.status, 500);
  await edge.logged('"event":"panic"');
}

test("after each panic a new instance answers, from the same records", async () => {
  const { user, send, remaining } = await establish({ limits: { max_per_day: 4 } });
  for (let round = 0; round < 3; round++) {
    const question = ok(await send(), 201);
    await panic();
    ok(await user.reply(question, "keep"));
    await edge.logged(NEW_INSTANCE);
  }
  assert.deepEqual([user.messages.length, await remaining()], [3, 1]);
});

test("the first call after a panic may be an object's", async () => {
  const message = JSON.stringify({ request_id: "r", admit: null, call: "no-such-entry" });
  const body = JSON.stringify({ name: "ReadEntry", message });
  const ask = async () => (await fetch(`${edge.origin}/__ask`, { method: "POST", body })).text();
  const before = await ask();
  assert.equal(JSON.parse(before).Err.status, 404);
  await panic();
  assert.equal(await ask(), before);
});

for (const when of ["running", "queued"]) {
  test(`the next request works after an invocation is terminated with wasm ${when}`, async () => {
    const { user, send } = await establish();
    const question = ok(await send(), 201);
    const message = JSON.stringify({ request_id: "r", admit: null, call: "no-such-entry" });
    const post = (path, body) =>
      fetch(edge.origin + path, { method: "POST", body: JSON.stringify(body) });
    const terminate = async () =>
      assert.equal((await post("/__terminate", { when, name: "ReadEntry", message })).status, 500);

    await terminate();
    ok(await user.reply(question, "keep"));
    await terminate();
    const answer = await post("/__ask", { name: "ReadEntry", message });
    assert.equal((await answer.json()).Err.status, 404);
  });
}

test("calls at once do not replace the instance", async () => {
  const { path } = await establish();
  edge.logs.length = 0;
  assert.deepEqual(tally(await atOnce(20, () => company.get(path))), { 200: 20 });
  assert.ok(!edge.logs.includes(NEW_INSTANCE));
});

test("a delivery that is under way during another call's panic is taken over", async () => {
  const { user, send, remaining } = await establish({ limits: { max_per_day: 2 } });
  const answer = Promise.withResolvers();
  user.inbox = () => answer.promise;
  const sent = ok(await send({}, { prefer: "respond-async" }), 202);
  await eventually(() => user.messages.length);
  await panic();

  user.inbox = () => new Response(null, { status: 202 });
  answer.resolve(user.inbox());
  const { attempts } = await outbox(sent, ({ delivery }) => delivery === "entregado");
  assert.equal(attempts[0].error, "interrupted");
  assert.equal(new Set(user.messages.map(({ jws }) => jws)).size, 1);
  assert.equal(await remaining(), 1);
});

test("a timer whose job panics is put off, and the object's other timers run", async () => {
  const { send, path } = await establish({ limits: { duration_seconds: 30 * DAY } });
  await edge.advance(6 * DAY);
  const question = ok(await send({ expires_in: 3 * DAY }), 201);
  await edge.kill();
  const objects = storedObjects(edge.stateFolder).filter(({ rows }) =>
    rows.some(({ value }) => value.includes(question.outbox_id)),
  );
  // The weekly sweep is due before the question ends, and reads the events first.
  await edge.start({ panickingScan: "event/" });
  edge.logs.length = 0;
  await edge.advance(4 * DAY);
  await wakeAll(edge, objects);

  await edge.logged('"event":"panic"');
  await edge.logged('"event":"timer_failed"');
  await edge.logged(NEW_INSTANCE);
  await edge.kill();
  const { rows } = storedObjects(edge.stateFolder).find(({ id }) => id === objects[0].id);
  const timers = rows.filter(({ key }) => key.startsWith("timer/"));
  const jobs = timers.map(({ value }) => JSON.parse(value).job);
  assert.ok(jobs.includes("sweep") && !jobs.some((job) => job.expire_question));
  await edge.start();
  assert.equal((await outbox(question)).question.state, "expired");
  ok(await company.get(path));
});
