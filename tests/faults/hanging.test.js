// The hanging calls end only when a test releases them, so whatever finishes first did not wait.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, tally } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { backend, company, establish } = await startWorld();
const HANGING = 10;

/** A relationship with deliveries that hang. `release` lets the inbox take them, and gives the answers. */
async function stuck(relationship) {
  const { promise: released, resolve } = Promise.withResolvers();
  relationship.user.inbox = () => released.then(() => new Response(null, { status: 202 }));
  const calls = atOnce(HANGING, () => relationship.send());
  await eventually(() => relationship.user.messages.length === HANGING);
  return () => {
    resolve();
    return calls;
  };
}

/** Had the edge waited for a delivery, that delivery would have timed out. */
function assertAllWereStillHanging(answers) {
  assert.deepEqual(tally(answers), { 201: HANGING });
  for (const { body } of answers) {
    assert.deepEqual([body.delivery, body.attempts.length], ["entregado", 1]);
  }
}

const roomy = (options) => establish({ limits: { max_per_day: HANGING }, ...options });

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
