// The hanging calls end only when a test releases them, so whatever finishes first did not wait.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, tally } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { backend, company, establish, outbox } = await startWorld();
const BURST = 20;
/** How many posts one inbox, or the backend's events, have open at once. */
const AT_ONCE = 3;

/** A relationship with deliveries that hang. `release` lets the inbox take them, and gives the answers. */
async function stuck(relationship) {
  const { promise: released, resolve } = Promise.withResolvers();
  relationship.user.inbox = () => released.then(() => new Response(null, { status: 202 }));
  const calls = atOnce(AT_ONCE, () => relationship.send());
  await eventually(() => relationship.user.messages.length === AT_ONCE);
  return () => {
    resolve();
    return calls;
  };
}

/** Had the edge waited for a delivery, that delivery would have timed out. */
function assertAllWereStillHanging(answers) {
  assert.deepEqual(tally(answers), { 201: AT_ONCE });
  for (const { body } of answers) {
    assert.deepEqual([body.delivery, body.attempts.length], ["entregado", 1]);
  }
}

const roomy = (options) => establish({ limits: { max_per_day: BURST }, ...options });

test("a hanging inbox delays no other customer, and no other relationship of its own", async () => {
  const [slow, neighbour] = await atOnce(2, () => roomy());
  const sibling = await roomy({ customer: slow.customer });
  const release = await stuck(slow);

  await Promise.all(
    [neighbour, sibling].map(async ({ send, user }) => {
      const question = ok(await send(), 201);
      ok(await user.reply(question, "keep"));
      await backend.next("question.ended", { outbox_id: question.outbox_id });
    }),
  );
  assertAllWereStillHanging(await release());
});

for (const [who, revoke] of [
  ["company", ({ path }) => company.delete(path)],
  ["agent", ({ path, user }) => user.call("DELETE", path)],
]) {
  test(`invariant 6: a hanging inbox delays neither the ${who}'s revocation nor its event`, async () => {
    const slow = await roomy();
    const release = await stuck(slow);

    assert.equal(ok(await revoke(slow)).state, "revoked");
    await backend.next("relationship.revoked", { relationship_id: slow.id });
    const answers = await release();
    assertAllWereStillHanging(answers);
    assert.ok(answers.every(({ body }) => body.question.state === "revoked"));
  });
}

const ASYNC = { prefer: "respond-async" };
const accepted = () => new Response(null, { status: 202 });

/** A server's handler that answers nothing before `release`, and counts the `most` calls open at once. */
function gate() {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const counts = { open: 0, most: 0, release };
  counts.handle = async () => {
    counts.most = Math.max(counts.most, ++counts.open);
    await released;
    counts.open--;
    return accepted();
  };
  return counts;
}

test("posts wait their turn at a hanging inbox, and an expiry and its event go past them", async () => {
  const slow = await roomy();
  const inbox = gate();
  slow.user.inbox = inbox.handle;
  const sent = await atOnce(BURST - 1, () => slow.send({}, ASYNC));
  const { outbox_id } = ok(await slow.send({ expires_in: 1 }, ASYNC), 202);
  await backend.next("question.ended", { outbox_id });
  inbox.release();

  for (const answer of sent) {
    const { attempts } = await outbox(ok(answer, 202), (it) => it.delivery === "entregado");
    assert.equal(attempts.length, 1);
  }
  assert.equal(inbox.most, AT_ONCE);
});

test("each request of a burst is answered with its first attempt", async () => {
  const { send } = await roomy();
  for (const answer of await atOnce(BURST, () => send())) {
    const { delivery, attempts } = ok(answer, 201);
    assert.deepEqual([delivery, attempts.length], ["entregado", 1]);
  }
});

test("one customer has six posts open at most, whoever hangs", async () => {
  const first = await roomy();
  const second = await roomy({ customer: first.customer });
  const all = gate();
  backend.on["question.ended"] = all.handle;
  first.user.inbox = second.user.inbox = all.handle;
  const sent = [];
  for (const { send } of [first, second]) sent.push(...(await atOnce(8, () => send({}, ASYNC))));
  ok(await company.delete(first.path));
  await eventually(() => all.open >= 6);
  all.release();

  const ended = () => backend.received("question.ended", { customer_id: first.customer });
  await eventually(() => ended().length === 8);
  for (const { body } of sent.slice(8)) await outbox(body, (it) => it.delivery === "entregado");
  assert.equal(all.most, 6);
  assert.equal(ended().length, 8);
});
