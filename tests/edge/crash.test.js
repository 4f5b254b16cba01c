import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, approve, establish, outbox } = await startWorld();
const never = () => new Promise(() => {});

test("invariant 2: what was acknowledged survives kill -9", async () => {
  const pending = ok(await agent.requestConsent());
  const approved = await approve();
  const [live, revoked] = await atOnce(2, () => establish({ limits: { max_per_day: 2 } }));
  const key = { "idempotency-key": "before-the-crash" };
  const [answered, open] = [ok(await live.send(), 201), ok(await live.send({}, key), 201)];
  const [
    {
      body: { receipt },
    },
  ] = await Promise.all([live.user.reply(answered, "keep"), company.delete(revoked.path)]);
  await edge.restart();

  refused(await revoked.send(), 403, "relationship_revoked");
  refused(await live.send(), 429, "relationship_limit_exceeded");
  assert.deepEqual(ok(await live.send({}, key)), open);
  assert.deepEqual((await outbox(answered)).question, {
    state: "answered",
    decision: "keep",
    receipt,
  });
  refused(await live.user.reply(answered, "return"), 409, "already_answered");
  ok(await live.user.reply(open, "return"));
  ok(await live.user.refresh(live.tokens));
  assert.equal(ok(await approved.user.redeem(approved.device)).relationships.length, 1);
  ok(await company.decide(pending.user_code, "decided-after-the-crash"));
});

test("a used assertion and a used proof stay used after kill -9", async () => {
  const user = await agent.user();
  const [form, headers] = [
    { client_assertion: await agent.assertion() },
    { dpop: await user.proof() },
  ];
  ok(await user.session({ form, headers }));
  await edge.restart();
  refused(await user.session({ form }), 401, "invalid_client", /jti/);
  refused(await user.session({ headers }), 400, "invalid_dpop_proof", /jti/);
});

test("invariant 2: attempts, events and expiries that a crash cut short go on with no further call", async () => {
  const { user, send, remaining } = await establish();
  const [expiring, answering] = await atOnce(2, () => establish());
  user.inbox = never;
  backend.on["question.ended"] = () => new Response(null, { status: 503 });
  const answered = ok(await answering.send(), 201);
  ok(await answering.user.reply(answered, "keep"));
  const cutShort = ok(await send({}, { prefer: "respond-async" }), 202);
  await eventually(() => user.messages.length);
  const unanswered = ok(await expiring.send({ expires_in: 3 }), 201);

  await edge.kill();
  user.inbox = () => Response.json({ error: "replayed_jti" }, { status: 409 });
  const accepted = new Map();
  backend.on["question.ended"] = ({ outbox_id, question }) =>
    void accepted.set(outbox_id, question.state);
  await edge.start();

  await eventually(
    () =>
      user.messages.length > 1 &&
      accepted.has(answered.outbox_id) &&
      accepted.has(unanswered.outbox_id),
  );
  assert.equal(accepted.get(answered.outbox_id), "answered");
  assert.equal(accepted.get(unanswered.outbox_id), "expired");
  for (const { outbox_id } of [answered, unanswered]) {
    assert.equal(
      new Set(backend.received("question.ended", { outbox_id }).map(({ id }) => id)).size,
      1,
    );
  }
  assert.equal(user.messages[1].jws, user.messages[0].jws);
  const { attempts } = await outbox(cutShort, ({ delivery }) => delivery === "entregado");
  assert.deepEqual(
    attempts.map(({ error }) => error),
    ["interrupted", "replayed_jti"],
  );
  assert.equal(await remaining(), 2);
});

test("invariant 1: after a crash in a burst, repeating every call fills the limit exactly", async () => {
  const { user, path, send } = await establish({ limits: { max_per_day: 12 } });
  const call = (index) => send({}, { "idempotency-key": `burst-${index}` });
  const burst = atOnce(30, (index) => call(index).catch(() => null));
  await eventually(() => user.messages.length);
  await edge.kill();
  const before = await burst;
  await edge.start();

  const after = await atOnce(30, call);
  before.forEach((answer, index) => {
    if (answer?.status === 201) assert.equal(ok(after[index]).outbox_id, answer.body.outbox_id);
  });
  assert.equal(after.filter(({ status }) => status < 300).length, 12);
  assert.equal(ok(await company.get(`${path}/outbox`)).outbox.length, 12);
  assert.ok(new Set(user.messages.map(({ jws }) => jws)).size <= 12);
});
