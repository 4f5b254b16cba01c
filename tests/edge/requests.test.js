import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR, now } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { NOTICE, OTHER_QUESTION, QUESTION, loanOf } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, establish, outbox } = await startWorld();
const REQUEST = "vxp-company-request+jwt";
const foreign = { target: { id: loanOf("someone-else"), customer_id: "someone-else" } };
const keyed = (key) => ({ "idempotency-key": key });

test("R7: a question reaches the inbox signed, and the outbox records it", async () => {
  const { id, customer, user, send } = await establish();
  const metadata = { ticket: "kept-from-the-agent" };
  const record = ok(await send({ metadata }), 201);
  const { outbox_id, created_at, content, attempts } = record;
  assert.deepEqual(record, {
    outbox_id,
    relationship_id: id,
    customer_id: customer,
    client_id: user.agent.clientId,
    action: QUESTION,
    target: requestBody(customer).target,
    created_at,
    delivery: "entregado",
    http: 202,
    content: {
      order_ref: loanOf(customer),
      summary: requestBody(customer).summary,
      alert_id: content.alert_id,
      options: ["keep", "return"],
      reply_url: `${edge.endpoint}/relationships/${id}/replies`,
      expires_at: content.expires_at,
    },
    attempts: [{ at: attempts[0].at, http: 202, error: null }],
    failure: null,
    metadata,
    question: { state: "open", decision: null, receipt: null },
  });
  assert.ok(Math.abs(Date.parse(content.expires_at) - Date.parse(created_at) - HOUR * 1000) < 1000);
  assert.deepEqual(await outbox(record), record);

  const [{ jws, body, headers }] = user.messages;
  assert.deepEqual(body, { message: jws });
  assert.equal(headers.get("content-type"), "application/json");
  assert.equal(headers.get("authorization"), null);
  const { iat, exp, jti, ...claims } = await agent.verify(jws, REQUEST);
  assert.deepEqual(claims, {
    iss: edge.issuer,
    aud: agent.clientId,
    sub: user.sub,
    rel: id,
    action: QUESTION,
    content,
  });
  assert.ok(Math.abs(iat - now()) < 60);
  assert.equal(exp, iat + HOUR);
  assert.match(jti, /\S/);
});

test("R7: a notice has no question, and its text arrives as it was written", async () => {
  const { customer, user, send } = await establish();
  const summary = `<b>"Ñandú"</b> '); DROP TABLE outbox; --\n${"📚".repeat(400)}`;
  const record = ok(await send({ action: NOTICE, summary }), 201);
  assert.equal(record.question ?? null, null);
  const { content } = await agent.verify(user.messages[0].jws, REQUEST);
  assert.deepEqual(content, { order_ref: loanOf(customer), summary });
});

test("R6: the checks come in order, and a refusal sends nothing", async () => {
  const { customer, user, path, send } = await establish({
    limits: { max_per_day: 1, duration_seconds: HOUR },
  });
  const allWrong = { ...foreign, action: OTHER_QUESTION };
  refused(await send(foreign), 404, "target_not_found");
  ok(await send(), 201);
  refused(await send(foreign), 429, "relationship_limit_exceeded");
  refused(await send(allWrong), 403, "action_not_authorized");
  refused(await send({ action: "loan.invented" }), 403, "action_not_authorized");
  await edge.advance(HOUR + 1);
  refused(await send(allWrong), 403, "relationship_expired");

  const revoked = await establish({ limits: { duration_seconds: HOUR } });
  ok(await company.delete(revoked.path));
  await edge.advance(HOUR + 1);
  refused(await revoked.send(allWrong), 403, "relationship_revoked");

  const forged = path.replace(/(?<=rel_.{9})./, (c) => (c === "A" ? "B" : "A"));
  for (const unknown of [forged, "/relationships/rel_unknown"]) {
    refused(
      await company.send(unknown, requestBody(customer, allWrong)),
      404,
      "relationship_not_found",
    );
  }
  assert.equal(user.messages.length, 1);
  assert.equal(ok(await company.get(`${path}/outbox`)).outbox.length, 1);
});

test("R6: the limit is a sliding 24 hours, and Retry-After says when it frees", async () => {
  const { send, remaining } = await establish({ limits: { max_per_day: 2 } });
  async function waitsAbout(seconds) {
    const answer = await send();
    refused(answer, 429, "relationship_limit_exceeded");
    const wait = Number(answer.headers.get("retry-after"));
    assert.ok(wait <= seconds + 1 && wait > seconds - 120, `Retry-After: ${wait}`);
    return wait;
  }
  ok(await send(), 201);
  await edge.advance(10 * HOUR);
  ok(await send({ action: NOTICE }), 201);
  await waitsAbout(14 * HOUR);
  await edge.advance(13 * HOUR);
  await edge.advance(await waitsAbout(HOUR));
  assert.equal(await remaining(), 1);
  ok(await send(), 201);
  await waitsAbout(10 * HOUR);
});

test("invariant 1: 40 concurrent calls against a limit of 5 give exactly 5", async () => {
  const { customer, user, path, send, remaining } = await establish({ limits: { max_per_day: 5 } });
  const viaCustomer = () => company.send(`/customers/${customer}`, requestBody(customer));
  const answers = await atOnce(40, (index) => (index % 2 ? send() : viaCustomer()));
  assert.deepEqual(tally(answers), { 201: 5, "429 relationship_limit_exceeded": 35 });
  assert.equal(user.messages.length, 5);
  assert.equal(new Set(user.messages.map(({ claims }) => claims.jti)).size, 5);
  assert.equal(ok(await company.get(`${path}/outbox`)).outbox.length, 5);
  assert.equal(await remaining(), 0);
});

test("invariant 1: concurrent calls with one key are sent and charged once", async () => {
  const { user, send, remaining } = await establish();
  const answers = await atOnce(20, () => send({}, keyed("once")));
  assert.deepEqual(tally(answers), { 200: 19, 201: 1 });
  assert.equal(new Set(answers.map(({ body }) => body.outbox_id)).size, 1);
  assert.equal(user.messages.length, 1);
  assert.equal(await remaining(), 2);
});

test("invariant 1: a refusal charges nothing and does not spend its key", async () => {
  const { send, remaining } = await establish();
  refused(await send(foreign, keyed("k")), 404, "target_not_found");
  refused(await send({ action: OTHER_QUESTION }, keyed("k")), 403, "action_not_authorized");
  refused(await send({ summary: "" }, keyed("k")), 400, "invalid_request");
  assert.equal(await remaining(), 3);
  ok(await send({}, keyed("k")), 201);
});

test("invariant 1: a repeat comes before R6, and gives the record as it stands", async () => {
  const { path, user, send } = await establish({ limits: { max_per_day: 1 } });
  const first = ok(await send({}, keyed("k")), 201);
  assert.deepEqual(ok(await send({}, keyed("k"))), first);
  ok(await company.delete(path));
  await edge.advance(7 * DAY);
  assert.partialDeepStrictEqual(ok(await send({}, keyed("k"))), {
    outbox_id: first.outbox_id,
    question: { state: "revoked" },
  });
  assert.equal(user.messages.length, 1);
});

test("a key is required, belongs to one customer, and fits one body and relationship", async () => {
  const { customer, path, send } = await establish();
  refused(await send({}, keyed(null)), 400, "idempotency_key_required");
  ok(await send({ metadata: { a: 1, b: 2 } }, keyed("k")), 201);
  const reordered = Object.fromEntries(
    Object.entries(requestBody(customer, { metadata: { b: 2, a: 1 } })).toReversed(),
  );
  ok(await company.send(path, JSON.stringify(reordered, null, 2), keyed("k")));
  refused(await send({ metadata: { a: 1 } }, keyed("k")), 409, "idempotency_key_reused");

  const sibling = await establish({ customer });
  refused(
    await sibling.send({ metadata: { a: 1, b: 2 } }, keyed("k")),
    409,
    "idempotency_key_reused",
  );
  ok(await (await establish()).send({}, keyed("k")), 201);
});

test("with Prefer: respond-async the answer comes before the inbox's", async () => {
  const { user, send } = await establish();
  const inbox = Promise.withResolvers();
  user.inbox = () => inbox.promise;
  const record = ok(await send({}, { prefer: "respond-async" }), 202);
  assert.equal(record.delivery, "pendiente");
  await eventually(() => user.messages.length);
  inbox.resolve(new Response());
  await outbox(record, ({ delivery }) => delivery === "entregado");
});

test("by customer: the newest relationship in force that has the action, and no other", async () => {
  const oldest = await establish();
  const { customer } = oldest;
  const newer = await establish({ customer, limits: { max_per_day: 1 } });
  await establish({ customer, actions: [NOTICE] });
  await establish({ customer, limits: { duration_seconds: 60 } });
  ok(await company.delete((await establish({ customer })).path));
  await edge.advance(61);
  const send = (members, headers) =>
    company.send(`/customers/${customer}`, requestBody(customer, members), headers);

  const record = ok(await send({}, keyed("k")), 201);
  assert.equal(record.relationship_id, newer.id);
  refused(await send(), 429, "relationship_limit_exceeded");
  assert.equal(await oldest.remaining(), 3);
  refused(await send({ action: OTHER_QUESTION }), 403, "action_not_authorized");

  ok(await company.delete(newer.path));
  assert.equal(ok(await send({}, keyed("k"))).outbox_id, record.outbox_id);
  refused(await send(foreign), 404, "target_not_found");
  assert.equal(ok(await send(), 201).relationship_id, oldest.id);
});

test("by customer: with none in force, R6 says why", async () => {
  const send = ({ customer }) => company.send(`/customers/${customer}`, requestBody(customer));
  refused(await send({ customer: "never-seen" }), 404, "relationship_not_found");
  const [revoked, expired] = await atOnce(2, () => establish({ limits: { duration_seconds: 60 } }));
  ok(await company.delete(revoked.path));
  await edge.advance(61);
  refused(await send(revoked), 403, "relationship_revoked");
  refused(await send(expired), 403, "relationship_expired");
});
