// Customers go through their whole story while workerd is killed at random moments. Like real
// clients, they repeat a call that got no answer. The tests then compare notes with the edge.

import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { relationshipEntry } from "../support/agent.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok } from "../support/http.js";
import { CAPABILITY, QUESTION, testConfig, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { unreliableBackend, unreliableInbox } from "./unreliable.js";

/** `npm run soak` runs this file many times. */
const KILLS = Number(process.env.VXP_KILLS ?? 20);
const CUSTOMERS_AT_ONCE = 6;
const LIMIT = 4;
const CALLS = 6;
const PROPOSAL = "loan.offer_more_time";

const actions = [
  testConfig({}).actions.find(({ id }) => id === QUESTION),
  { id: PROPOSAL, kind: "proposal", capability: CAPABILITY, wording: { en: "Offer more time" } },
];
const { edge, backend, company, agent } = await startWorld({ config: { actions } });
const { events, applied } = unreliableBackend(backend);
await agent.metadata();

let cutShort = 0;
/** Calls wait for it, since signing calls that nothing listens to would only slow the start. */
let restarting;

/** Repeats a call until the edge answers it. */
const persist = (call) =>
  eventually(
    async () => {
      await restarting;
      const answer = await call().catch((error) => {
        if (error.cause?.code !== "ECONNREFUSED") cutShort++;
        throw error;
      });
      return answer.status !== 503 && answer;
    },
    { timeout: 120_000 },
  );

/** The answer's body. A repeat may be told that its first try had worked. */
function done({ status, body }, ...repeats) {
  assert.ok(status < 300 || repeats.includes(body.error), `${status} ${JSON.stringify(body)}`);
  return body;
}

async function link() {
  const [customer, user] = [unique("customer"), await agent.user()];
  const entry = relationshipEntry({
    actions: [QUESTION, PROPOSAL],
    limits: { max_per_day: LIMIT },
  });
  const device = done(await persist(() => agent.requestConsent([entry])));
  done(await persist(() => company.decide(device.user_code, customer)), "already_decided");
  const [{ relationship_id: id }] = done(await persist(() => user.redeem(device))).relationships;
  unreliableInbox(user);
  return { customer, user, id, path: `/relationships/${id}`, sent: [], answers: new Map() };
}

async function converse({ customer, user, path, sent, answers }, index) {
  const members =
    index % 2 ? { action: PROPOSAL, parameters: { days: index }, summary: undefined } : {};
  const headers = { "idempotency-key": `call-${index}`, prefer: "respond-async" };
  if (index < 2) delete headers.prefer;
  const answer = await persist(() => company.send(path, requestBody(customer, members), headers));
  const record = done(answer, "relationship_limit_exceeded", "relationship_revoked");
  if (record.error) return;
  sent.push(record);

  const { proposal_id } = record.content;
  const decision = randomInt(2) ? "keep" : "return";
  const reply = await persist(() =>
    proposal_id
      ? user.call("POST", `/proposals/${proposal_id}/accept`, { approved_by: "user" })
      : user.reply(record, decision),
  );
  if (done(reply, "already_answered", "relationship_revoked").error !== "relationship_revoked") {
    answers.set(record.outbox_id, decision);
  }
}

const outboxOf = async ({ path }) =>
  done(await persist(() => company.get(`${path}/outbox`))).outbox;

async function revoke(story) {
  await sleep(randomInt(300));
  done(await persist(() => company.delete(story.path)));
  story.atRevocation = await outboxOf(story);
}

const stories = [];
let isStormy = true;

async function customers() {
  const underWay = [];
  while (isStormy) {
    const story = await link();
    const revoking = stories.push(story) % 3 === 0 && revoke(story);
    const told = Promise.all([revoking, atOnce(CALLS, (index) => converse(story, index))]);
    underWay.push(told);
    // A call that hangs does not pause the load.
    await Promise.race([told, sleep(2000)]);
  }
  await Promise.all(underWay);
}

async function storm() {
  for (let restart = 0; restart < KILLS; restart++) {
    // By the backend's traffic rather than by the clock, so that a slow machine is also killed at work.
    const posts = backend.posts.length + randomInt(1, 20);
    await eventually(() => backend.posts.length >= posts);
    await sleep(randomInt(100));
    restarting = edge.restart();
    await restarting;
  }
}

await Promise.all([
  storm().finally(() => (isStormy = false)),
  atOnce(CUSTOMERS_AT_ONCE, customers),
]);

const eventsOf = (type, member, id) =>
  [...events.values()].filter((event) => event.type === type && event.data[member] === id);

/** The events that a story is owed: `[type, member, id]`. */
const owed = ({ id, atRevocation, sent }) => [
  ["relationship.created", "relationship_id", id],
  ...(atRevocation ? [["relationship.revoked", "relationship_id", id]] : []),
  ...sent.map(({ outbox_id, question }) => [
    question ? "question.ended" : "operation.finished",
    "outbox_id",
    outbox_id,
  ]),
];

test("invariant 2: every event arrives, with no further call, and has one id", async (t) => {
  const missing = () => stories.flatMap(owed).filter((event) => eventsOf(...event).length === 0);
  await eventually(() => assert.deepEqual(missing(), []) ?? true, { timeout: 180_000 });
  for (const event of stories.flatMap(owed)) assert.equal(eventsOf(...event).length, 1);
  assert.ok(cutShort > 0, "no kill met a call");
  const requests = stories.flatMap(({ sent }) => sent).length;
  t.diagnostic(`${stories.length} customers, ${requests} requests, ${cutShort} calls cut short`);
});

test("invariants 1 and 2: what was acknowledged is there, and fills the limit exactly", async () => {
  const ids = (records) => records.map(({ outbox_id }) => outbox_id).toSorted();
  for (const story of stories) {
    const outbox = await eventually(async () => {
      const records = await outboxOf(story);
      return records.every(({ delivery }) => delivery !== "pendiente") && records;
    });
    assert.deepEqual(ids(outbox), ids(story.sent));
    assert.ok(story.atRevocation ? outbox.length <= LIMIT : outbox.length === LIMIT);
    assert.ok(new Set(story.user.messages.map(({ jws }) => jws)).size <= outbox.length);
    for (const { outbox_id, question, delivery } of outbox) {
      if (!story.atRevocation) assert.equal(delivery, "entregado");
      if (!question) continue;
      assert.deepEqual(
        eventsOf("question.ended", "outbox_id", outbox_id)[0].data.question,
        question,
      );
      if (story.answers.has(outbox_id))
        assert.equal(question.decision, story.answers.get(outbox_id));
    }
  }
});

test("invariant 3: nothing was attempted or answered after a revocation", async () => {
  const progress = (records) => records.map((it) => [it.attempts.length, it.question]);
  const revoked = stories.filter(({ atRevocation }) => atRevocation);
  assert.ok(revoked.length > 0);
  for (const story of revoked) {
    assert.equal(ok(await company.get(story.path)).state, "revoked");
    assert.deepEqual(progress(await outboxOf(story)), progress(story.atRevocation));
  }
});

test("invariant 4: nothing was executed twice, and each outcome is what the backend did", (t) => {
  const executions = backend.received("operation.execute").map(({ data }) => data.operation_id);
  assert.equal(new Set(executions).size, executions.length);
  assert.ok(applied.size > 0);
  const finished = [...events.values()].filter(({ type }) => type === "operation.finished");
  for (const { data } of finished) {
    assert.equal(data.state === "succeeded", applied.has(data.operation_id), JSON.stringify(data));
  }
  t.diagnostic(`${finished.length} operations, ${executions.length} sent, ${applied.size} applied`);
});

test("invariant 5: the edge never failed of itself", () => {
  assert.deepEqual(
    edge.logs.filter((line) => /panic|server_error|RuntimeError|timer_failed/.test(line)),
    [],
  );
});
