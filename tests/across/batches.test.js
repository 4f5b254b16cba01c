import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createCompanyClient } from "vxp-relationship/company";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused } from "../support/http.js";
import { NOTICE, QUESTION, loanOf } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { acrossCustomers } from "./support.js";

const CEILING = 3;
const world = await startWorld({ config: { batches: { max_open_per_host: CEILING } } });
const { edge, backend, company, newAgent, establish } = world;
const { list, lists, post, ended } = acrossCustomers(world);
const bodies = (links) => links.map(({ customer }) => requestBody(customer));
const outcomes = ({ items }) => items.map((item) => item.error ?? item.state);
const received = (links) => links.flatMap(({ user }) => user.messages);
const accept = () => new Response(null, { status: 202 });

/** Customers whose inboxes are on one new host, and answer with `inbox`. */
async function onOneHost(count, inbox = accept) {
  const agent = await newAgent();
  return atOnce(count, async () =>
    establish({ user: Object.assign(await agent.user(), { inbox }) }),
  );
}

test("each item passes R6 by itself, once, and one event ends the batch", async () => {
  const [ana, gone] = [await establish({ limits: { max_per_day: 1 } }), await establish()];
  ok(await company.delete(gone.path));
  const requests = bodies([ana, gone, { customer: "nobody" }]);
  const dryRun = await ended(ok(await post(requests, { dry_run: true }), 202));
  const expected = ["accepted", "relationship_revoked", "relationship_not_found"];
  assert.deepEqual([outcomes(dryRun), await ana.remaining(), ana.user.messages], [expected, 1, []]);

  const [first, second] = await atOnce(2, async () => ok(await post(requests, {}, "twice"), 202));
  assert.equal(first.batch_id, second.batch_id);
  const { batch_id, state, counts, items } = await ended(first);
  assert.deepEqual([state, outcomes({ items })], ["done", expected]);
  assert.deepEqual(counts, { total: 3, pending: 0, accepted: 1, refused: 2 });
  await lists("outbox", { batch_id }, [{ outbox_id: items[0].outbox_id, delivery: "entregado" }]);
  assert.deepEqual(
    backend.received("batch.finished").map(({ data }) => data.batch_id),
    [batch_id],
  );
  assert.equal(ana.user.messages.length, 1);
  refused(await post(requests.slice(1), {}, "twice"), 409, "idempotency_key_reused");
  assert.deepEqual(outcomes(await ended(ok(await post(bodies([ana])), 202))), [
    "relationship_limit_exceeded",
  ]);
});

test("a malformed item refuses the whole, by its position", async () => {
  const before = (await list("batches")).length;
  const good = requestBody("someone");
  refused(
    await post([good, { ...good, summary: undefined }]),
    400,
    "invalid_request",
    /^requests\[1\]: summary/,
  );
  refused(await post([good, 7]), 400, "invalid_request", /^requests\[1\]/);
  refused(await post([]), 400, "invalid_request", /1 to 1000/);
  refused(await post(Array(1001).fill(good)), 400, "invalid_request", /1 to 1000/);
  assert.equal((await list("batches")).length, before);
});

test("a slow host is held to its ceiling across batches, and delays no other host or single send", async () => {
  const gate = Promise.withResolvers();
  const slow = await onOneHost(10, () => gate.promise.then(accept));
  const [quick] = await onOneHost(1);
  const batches = [
    ok(await post(bodies(slow.slice(0, 5))), 202),
    ok(await post(bodies([...slow.slice(5), quick])), 202),
  ];
  await eventually(() => quick.user.messages.length === 1 && received(slow).length >= CEILING);
  assert.equal(received(slow).length, CEILING);
  ok(await slow[9].send({ action: NOTICE }, { prefer: "respond-async" }), 202);
  await eventually(() => received(slow).some(({ claims }) => claims.action === NOTICE));
  gate.resolve();
  for (const batch of batches) assert.equal((await ended(batch)).counts.refused, 0);
  assert.equal(received(slow).length, 11);
});

test("a host that says 429 is left alone; cancelling and erasing reach the waiting items", async () => {
  const busy = await onOneHost(
    9,
    () => new Response(null, { status: 429, headers: { "retry-after": "600" } }),
  );
  const { batch_id } = ok(await post(bodies(busy)), 202);
  await eventually(
    async () => ok(await company.get(`/batches/${batch_id}`)).counts.accepted === CEILING,
  );
  await sleep(3000);
  assert.equal(received(busy).length, CEILING);

  const waiting = busy.findIndex(({ user }) => user.messages.length === 0);
  ok(await company.delete(`/customers/${busy[waiting].customer}`));
  assert.equal(ok(await company.call("POST", `/batches/${batch_id}/cancel`)).state, "cancelled");
  const { items, counts } = await ended({ batch_id });
  assert.deepEqual(items[waiting], {
    customer_id: null,
    state: "refused",
    error: "relationship_not_found",
  });
  assert.equal(items.filter(({ error }) => error === "cancelled").length, 9 - CEILING - 1);
  assert.deepEqual([counts.accepted, received(busy).length], [CEILING, CEILING]);
});

test("a batch that workerd is killed in sends each item once", async () => {
  const links = await onOneHost(24, () => sleep(150).then(accept));
  const batch = ok(await post(bodies(links)), 202);
  for (const count of [4, 12]) {
    await eventually(() => received(links).length >= count);
    await edge.restart();
    // This ends the leases of the calls that the kill cut short.
    await edge.advance(40);
    ok(await post([requestBody("nobody")], { dry_run: true }), 202);
  }
  const { items } = await ended(batch);
  for (const [index, { path, user }] of links.entries()) {
    const { outbox } = ok(await company.get(`${path}/outbox`));
    assert.deepEqual(
      outbox.map((it) => it.outbox_id),
      [items[index].outbox_id],
    );
    await eventually(() => new Set(user.messages.map(({ jws }) => jws)).size === 1);
  }
});

test("the cancelled flight is the three calls of docs/company/batches.md", async () => {
  const links = await onOneHost(3);
  const manual = readFileSync(new URL("../../docs/company/batches.md", import.meta.url), "utf8");
  const [ask, follow] = [...manual.matchAll(/```js\n([^]*?)```/g)].map(([, code]) =>
    code.replace("flight.rebook", QUESTION),
  );
  const vxp = createCompanyClient({ issuer: edge.issuer, apiKey: edge.secrets.VXP_API_KEYS });
  const passengers = [...links, { customer: "no agent" }].map(({ customer }) => ({
    id: customer,
    booking: loanOf(customer),
  }));
  const run = (code, result, values) =>
    new (async () => {}).constructor(...Object.keys(values), `${code}; return ${result}`)(
      ...Object.values(values),
    );

  const batch = await ended(await run(ask, "batch", { vxp, passengers }));
  ok(await links[0].user.reply(links[0].user.messages[0].claims, "keep"));
  await lists("outbox", { batch_id: batch.batch_id, question_state: "open" }, [{}, {}]);
  const [unreached, silent] = await run(follow, "[unreached, silent]", { vxp, batch });
  assert.deepEqual(
    unreached.map((it) => it.customer_id),
    ["no agent"],
  );
  assert.deepEqual(
    silent.map((it) => it.customer_id).toSorted(),
    links
      .slice(1)
      .map((it) => it.customer)
      .toSorted(),
  );
});
