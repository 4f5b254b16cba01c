// R15 and R16: requests in the conversation, and the answers to them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { serve } from "../support/server.js";
import { NOTICE } from "../support/setup.js";
import { VXP, message } from "./agent.js";
import { PROPOSAL, startPoppyWorld } from "./world.js";

const world = await startPoppyWorld();
const { agent, backend, company, edge, establish, outbox } = world;
const stateOf = async (record) => (await outbox(record)).question.state;
const errorOf = ({ type, error }) => (assert.equal(type, "reply_error"), error);

test("a question is delivered, read, answered and receipted", async () => {
  const { conversation, send, user, granted } = await establish();
  const polled = conversation.read(`?cursor=${conversation.cursor}&wait=25`);
  const record = ok(await send(), 201);
  assert.deepEqual([record.delivery, record.http], ["entregado", null]);
  assert.equal(ok(await polled).events.length, 1);

  const {
    type,
    text,
    message: jws,
    relationship_id,
    action,
    ...content
  } = await conversation.next();
  const claims = await agent.verify(jws, "vxp-company-request+jwt");
  assert.deepEqual([type, claims.sub, claims.rel], ["company_request", user.sub, relationship_id]);
  assert.deepEqual([claims.action, claims.content], [action, content]);
  assert.match(text, /keep Middlemarch\?[^]*"Keep it" \/ "Return it"/);

  const { alert_id } = content;
  const answered = await conversation.answer({ alert_id, decision: "return" });
  const { rel, alert, decision } = await agent.verify(answered.receipt, "vxp-reply-receipt+jwt");
  assert.deepEqual([rel, alert, decision], [granted.relationship_id, alert_id, "return"]);
  assert.deepEqual([answered.type, answered.alert_id], ["reply_receipt", alert_id]);
  const ended = await backend.next("question.ended", { outbox_id: record.outbox_id });
  assert.deepEqual(ended.question, { state: "answered", decision, receipt: answered.receipt });
});

test("the company sees when the agent first read a request", async () => {
  const { conversation, send } = await establish({ words: "recalls" });
  const record = ok(await send({ action: NOTICE }), 201);
  assert.equal((await outbox(record)).read_at, null);
  assert.equal((await conversation.next()).summary, record.content.summary);
  const { read_at } = await outbox(record);
  assert.ok(read_at >= record.created_at);
  ok(await conversation.read());
  assert.equal((await outbox(record)).read_at, read_at);
});

test("the same gate and limit apply", async () => {
  const { conversation, send } = await establish();
  refused(await send({ action: NOTICE }), 403, "action_not_authorized");
  const sent = await atOnce(8, () => send());
  assert.deepEqual(tally(sent), { 201: 3, "429 relationship_limit_exceeded": 5 });
  assert.equal((await conversation.news()).length, 3);
});

test("a request goes to the newest open conversation of its account, or fails", async () => {
  const { conversation, send, user } = await establish();
  const newer = await user.open();
  const otherAccount = await (await world.signIn({ user })).user.open();
  const signedOut = await user.but({ tokens: undefined }).open();
  ok(await send(), 201);
  const counts = [conversation, newer, otherAccount, signedOut].map(
    async (it) => (await it.news()).length,
  );
  assert.deepEqual(await Promise.all(counts), [0, 1, 0, 0]);

  for (const open of [conversation, newer]) ok(await open.post("close"), 202);
  const { delivery, failure, question, outbox_id } = ok(await send(), 201);
  assert.deepEqual(
    [delivery, failure.code, question.state],
    ["fallido", "no_open_conversation", "undeliverable"],
  );
  assert.equal((await backend.next("delivery.failed", { outbox_id })).attempts.length, 1);
  await edge.logged("attempt_failed", outbox_id, "no_open_conversation");
});

test("an answer counts only with a token of the relationship's account", async () => {
  const { conversation, ask, user } = await establish();
  const { record, question } = await ask();
  const payload = { alert_id: question.alert_id, decision: "keep" };
  const signedOut = user.but({ tokens: undefined });
  const body = { message: message({ data: { [VXP]: payload } }) };
  assert.equal((await conversation.as(signedOut).post("messages", body)).status, 401);
  const unbound = await signedOut.open();
  assert.match((await unbound.answer(payload)).text, /Sign in/);
  assert.match((await unbound.say("keep")).text, /Sign in/);
  const otherAccount = await (await world.signIn({ user })).user.open();
  assert.equal(errorOf(await otherAccount.answer(payload)), "relationship_not_found");
  const otherUser = await user.but({ sub: "someone-else" }).open();
  assert.equal(errorOf(await otherUser.answer(payload)), "relationship_not_found");
  assert.equal(await stateOf(record), "open");

  const direct = await user.open({ parent_conversation_id: conversation.id });
  assert.equal((await direct.answer(payload)).type, "reply_receipt");
});

test("each of R17's refusals is a reply_error", async () => {
  const { conversation, ask, path } = await establish();
  const refusal = async (payload) => errorOf(await conversation.answer(payload));
  assert.equal(await refusal({ decision: "keep" }), "alert_not_found");
  assert.equal(errorOf(await conversation.say("keep")), "alert_not_found");
  const { alert_id } = (await ask()).question;
  assert.equal(await refusal({ alert_id: "alr_unknown", decision: "keep" }), "alert_not_found");
  assert.equal(await refusal({ alert_id, decision: 1 }), "invalid_request");
  const { text, ...wrong } = await conversation.answer({ alert_id, decision: "burn" });
  const options = ["keep", "return"];
  assert.deepEqual(wrong, { type: "reply_error", alert_id, error: "option_not_allowed", options });
  assert.doesNotMatch(text, /poppy\./);

  await conversation.answer({ decision: "keep" });
  assert.equal(await refusal({ alert_id, decision: "keep" }), "already_answered");
  assert.equal(errorOf(await conversation.say("return it")), "already_answered");

  await ask({ expires_in: MINUTE });
  await edge.advance(MINUTE);
  assert.equal(errorOf(await conversation.say("keep it")), "alert_expired");

  const last = await ask();
  ok(await company.delete(path));
  assert.equal(errorOf(await conversation.say("keep it")), "relationship_revoked");
  assert.equal(await refusal({ ...last.question, decision: "keep" }), "relationship_revoked");
  assert.equal(await stateOf(last.record), "revoked");
});

test("text counts only when it is unmistakable, and otherwise gets a question back", async () => {
  const { conversation, ask } = await establish();
  const { record } = await ask();
  for (const text of [
    "don't return it",
    "no me lo quedo, avísame",
    "keep?",
    "keep or return",
    "yes",
  ]) {
    const reply = await conversation.say(text);
    assert.equal(reply.type, undefined, text);
    assert.match(reply.text, /\?[^]*"Keep it" \/ "Return it"/);
  }
  assert.equal(await stateOf(record), "open");
  assert.equal((await conversation.say("Sí, me lo quedo. ¡Gracias!")).decision, "keep");
});

test("the draft's own options have their usual forms, and their negations decide nothing", async (t) => {
  const question = (id, ...options) => ({
    id,
    kind: "question",
    wording: { en: "Ask" },
    options: options.map((option) => ({ id: option, wording: { en: option } })),
  });
  const [order, room] = ["alerta.confirmar_o_bloquear", "alerta.mantener_o_liberar"];
  const actions = [question(order, "confirmar", "bloquear"), question(room, "mantener", "liberar")];
  await edge.restart({ config: { actions } });
  t.after(() => edge.restart());
  const { conversation, ask } = await establish({ words: `${order} ${room}` });
  for (const [action, negated, plain, decision] of [
    [order, "no confirmo", "Confirmo", "confirmar"],
    [room, "don't release it", "Release it", "liberar"],
  ]) {
    const { record } = await ask({ action });
    assert.equal((await conversation.say(negated)).type, undefined);
    assert.equal(await stateOf(record), "open");
    assert.equal((await conversation.say(plain)).decision, decision);
  }
});

test("with several questions open, an answer must say which", async () => {
  const { conversation, ask, customer } = await establish();
  const about = (id) => ask({ target: { id, customer_id: customer.id } });
  const [first, second] = [await about("L-1"), await about("L-2")];
  for (const reply of [
    await conversation.say("keep"),
    await conversation.answer({ decision: "keep" }),
  ]) {
    assert.match(reply.text, /^Which question[^]*L-2[^]*L-1/);
  }
  assert.equal((await conversation.say("return L-1")).alert_id, first.question.alert_id);
  assert.equal((await conversation.say("return L-1")).type, undefined);
  assert.equal(await stateOf(second.record), "open");
});

test("text does not answer a question that the agent had not been handed", async () => {
  const { conversation, ask, send } = await establish();
  ok(await company.cancel((await ask()).record));
  const unread = ok(await send(), 201);
  assert.equal((await conversation.say("return it")).type, "company_request");
  assert.equal((await conversation.next()).type, undefined);
  assert.equal(await stateOf(unread), "open");
});

test("a proposal arrives, and says that accepting needs the native profile", async () => {
  backend.on["operation.quote"] = ({ parameters }) => ({
    summary: "Due a week later",
    terms: parameters,
    commitment: "firm",
  });
  const { conversation, ask } = await establish({ words: PROPOSAL });
  const { record, question } = await ask({ action: PROPOSAL, parameters: { due: "2030-01-08" } });
  assert.equal(question.terms_digest, record.content.terms_digest);
  assert.match(question.text, /Due a week later[^]*native profile/);
  await conversation.say("Yes, accept it");
  assert.deepEqual(backend.received("operation.execute"), []);
});

test("the person sees the relationship, and disconnecting the agent ends it", async () => {
  const { ask, customer, path, conversation } = await establish();
  await ask();
  const { agents } = ok(await company.get(`/customers/${customer.id}/overview`));
  assert.equal(agents.length, 1);
  assert.match(JSON.stringify(agents), /Middlemarch.*keep a book/);
  const { delegation_id } = ok(await company.get(path));
  ok(await company.delete(`/customers/${customer.id}/delegations/${delegation_id}`));
  assert.equal(ok(await company.get(path)).state, "revoked");
  refused(await conversation.read(), 401, "invalid_token");
});

test("a conversation is part of its customer's export and erasure", async () => {
  const signedOut = agent.user();
  const early = await signedOut.open({ message: message("Written before signing in") });
  const { customer, user } = await establish({ user: signedOut });
  ok(await early.as(user).read());
  const other = await (await world.signIn({ user })).user.open({ message: message("Another's") });
  const exported = JSON.stringify(ok(await company.get(`/customers/${customer.id}/export`)));
  assert.match(exported, /Written before signing in.*relationship_agreement/);
  assert.doesNotMatch(exported, /Another's/);

  assert.ok((await company.delete(`/customers/${customer.id}`)).status < 300);
  refused(await early.read(), 404, "conversation_not_found");
  assert.equal(ok(await other.read()).events.length, 2);
});

test("an answer that was being signed when the server died is receipted after it restarts", async (t) => {
  const { conversation, ask } = await establish();
  const { record } = await ask();
  let isSigning = false;
  const gate = await serve(() => ((isSigning = true), new Promise(() => {})));
  t.after(gate.close);
  await edge.restart({ signingGate: gate.url });
  const lost = conversation.post("messages", { message: message("keep") }).catch(() => {});
  await eventually(() => isSigning);
  assert.equal(ok(await conversation.read()).working, true);
  await edge.restart();
  await lost;
  assert.equal((await eventually(() => conversation.next())).type, "reply_receipt");
  assert.equal(await stateOf(record), "answered");
});
