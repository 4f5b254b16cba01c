import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR, MINUTE, now } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { OTHER_QUESTION, QUESTION, loanOf } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, establish, outbox } = await startWorld();

async function asked(options, members) {
  const relationship = await establish(options);
  return { ...relationship, question: ok(await relationship.send(members), 201) };
}

/** The distinct `question.ended` events of a record, once there is one. */
async function endings({ outbox_id }) {
  await backend.next("question.ended", { outbox_id });
  const posts = backend.received("question.ended", { outbox_id });
  return [...new Map(posts.map(({ id, data }) => [id, data.question])).values()];
}

test("R17: an answer gets a signed receipt, and the company sees the decision", async () => {
  const { id, customer, user, question } = await asked();
  const { alert_id } = question.content;
  const { receipt, ...answer } = ok(await user.reply(question, "return"));
  assert.deepEqual(answer, { alert_id, decision: "return" });

  const { iat, answered_at, jti, ...claims } = await agent.verify(receipt, "vxp-reply-receipt+jwt");
  assert.deepEqual(claims, {
    iss: edge.issuer,
    aud: agent.clientId,
    sub: user.sub,
    rel: id,
    alert: alert_id,
    order_ref: loanOf(customer),
    decision: "return",
  });
  for (const time of [iat, answered_at]) assert.ok(Math.abs(time - now()) < 60);
  assert.match(jti, /\S/);

  const ended = { state: "answered", decision: "return", receipt };
  assert.deepEqual((await outbox(question)).question, ended);
  assert.deepEqual(await endings(question), [ended]);
});

test("R17: the refusals come in order", async () => {
  const {
    customer,
    user,
    path,
    send,
    question: answered,
  } = await asked({ limits: { duration_seconds: 30 * MINUTE } }, { expires_in: 60 });
  const [lapsed, open] = [ok(await send({ expires_in: 60 }), 201), ok(await send(), 201)];
  const sibling = await asked({ customer, user });
  const stranger = (await establish({ customer })).user;
  const reply = ({ content: { alert_id } }, who = user) =>
    who.call("POST", `${path}/replies`, { alert_id, decision: "burn" });
  const unknown = { content: { alert_id: "alr_unknown" } };
  ok(await user.reply(answered, "keep"));
  await edge.advance(61);

  assert.deepEqual(refused(await reply(open), 400, "option_not_allowed").options, [
    "keep",
    "return",
  ]);
  refused(await reply(lapsed), 410, "alert_expired");
  assert.equal(refused(await reply(answered), 409, "already_answered").decision, "keep");
  refused(await reply(unknown), 404, "alert_not_found");
  refused(await reply(sibling.question), 404, "alert_not_found");

  await edge.advance(30 * MINUTE);
  for (const it of [unknown, answered, open]) refused(await reply(it), 403, "relationship_expired");
  refused(await reply(open, stranger), 404, "relationship_not_found");

  ok(await company.delete(sibling.path));
  const late = { alert_id: "alr_unknown", decision: "burn" };
  refused(await user.call("POST", `${sibling.path}/replies`, late), 403, "relationship_revoked");
  refused(
    await stranger.call("POST", `${sibling.path}/replies`, late),
    404,
    "relationship_not_found",
  );
});

test("R17: only this question's own options count, and a wrong one leaves it open", async () => {
  const { user, question } = await asked(
    { actions: [QUESTION, OTHER_QUESTION] },
    { action: OTHER_QUESTION },
  );
  for (const decision of ["keep", "Collect", "collect "]) {
    refused(await user.reply(question, decision), 400, "option_not_allowed");
  }
  ok(await user.reply(question, "collect"));
  refused(await user.reply(question, "collect"), 409, "already_answered");
});

test("R17: a reply may come before the acknowledgement, and counts as delivery", async () => {
  const { user, send } = await establish();
  let reply;
  user.inbox = async ({ claims }) => {
    reply = await user.reply(claims, "keep");
    return new Response(null, { status: 500 });
  };
  const record = ok(await send(), 201);
  assert.partialDeepStrictEqual(record, {
    delivery: "entregado",
    failure: null,
    question: { state: "answered", decision: "keep", receipt: ok(reply).receipt },
  });
});

test("a question outlives its message for up to 7 days, but never its relationship", async () => {
  const { user, question } = await asked({}, { expires_in: 7 * DAY });
  const short = await asked({ limits: { duration_seconds: HOUR } }, { expires_in: 7 * DAY });
  assert.equal(short.question.content.expires_at, short.granted.expires_at);

  await edge.advance(7 * DAY - HOUR);
  ok(await user.session());
  ok(await user.reply(question, "keep"));
  assert.equal((await outbox(short.question)).question.state, "expired");
});

test("a withdrawn question takes no answer, and an answered one cannot be withdrawn", async () => {
  const { user, send, question } = await asked();
  const cancelled = ok(await company.cancel(question));
  assert.partialDeepStrictEqual(cancelled, {
    delivery: "entregado",
    question: { state: "cancelled" },
  });
  assert.deepEqual(ok(await company.cancel(question)), cancelled);
  refused(await user.reply(question, "keep"), 410, "alert_expired");
  assert.deepEqual(await endings(question), [cancelled.question]);

  const answered = ok(await send(), 201);
  ok(await user.reply(answered, "return"));
  assert.equal(refused(await company.cancel(answered), 409, "already_answered").decision, "return");
});

test("a repeated answer gets the receipt of the one that counted, and a stranger does not", async () => {
  const { customer, user, path, question } = await asked();
  const { receipt } = ok(await user.reply(question, "keep"));
  for (const decision of ["keep", "return"]) {
    const refusal = refused(await user.reply(question, decision), 409, "already_answered");
    assert.deepEqual([refusal.decision, refusal.receipt], ["keep", receipt]);
  }
  const stranger = (await establish({ customer })).user;
  const body = { alert_id: question.content.alert_id, decision: "keep" };
  const answer = await stranger.call("POST", `${path}/replies`, body);
  assert.equal(refused(answer, 404, "relationship_not_found").receipt, undefined);
});

test("invariant 4: of concurrent answers, one counts", async () => {
  const { user, question } = await asked();
  const answers = await atOnce(20, (index) => user.reply(question, index % 2 ? "keep" : "return"));
  assert.deepEqual(tally(answers), { 200: 1, "409 already_answered": 19 });
  const { decision, receipt } = answers.find(({ status }) => status === 200).body;
  assert.deepEqual(new Set(answers.map(({ body }) => body.decision)), new Set([decision]));
  assert.deepEqual(await endings(question), [{ state: "answered", decision, receipt }]);
});

test("invariant 2: when an answer, a withdrawal and a revocation race, the question ends once", async () => {
  await atOnce(8, async () => {
    const { user, path, question } = await asked();
    const [reply] = await Promise.all([
      user.reply(question, "keep"),
      user.session().then(() => company.cancel(question)),
      user.call("DELETE", path),
    ]);
    const ended = (await outbox(question)).question;
    assert.equal(ended.state === "answered", reply.status === 200);
    assert.deepEqual(await endings(question), [ended]);
  });
});

test("invariant 3: an answer whose body arrives after a revocation does not count", async () => {
  const { user, path, question } = await asked();
  const body = new TransformStream();
  const writer = body.writable.getWriter();
  const replied = user.call("POST", `${path}/replies`, {}, { body: body.readable });
  await writer.write(Buffer.from(`{"alert_id": "${question.content.alert_id}", `));
  ok(await user.call("GET", path));
  ok(await company.delete(path));
  await writer.write(Buffer.from(`"decision": "keep"}`));
  await writer.close();
  refused(await replied, 403, "relationship_revoked");
  assert.deepEqual(await endings(question), [{ state: "revoked", decision: null, receipt: null }]);
});
