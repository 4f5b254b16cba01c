import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { capabilityEntry } from "../support/agent.js";
import { DAY } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending, withHistory } from "../support/history.js";
import { ok, refused } from "../support/http.js";
import { loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const RETENTION = 7 * DAY;
const world = await startWorld({ config: { retention_seconds: RETENTION } });
const { edge, backend, company, agent, approve, establish } = world;
Object.assign(backend.on, lending);

const exportOf = async (customer, query = "") =>
  ok(await company.get(`/customers/${customer}/export${query}`));
const typesOf = async (customer) => (await exportOf(customer)).records.map(({ type }) => type);
const erase = (customer) => company.delete(`/customers/${customer}`);
const eventsTaken = (customer) =>
  eventually(async () => !(await typesOf(customer)).includes("event"));

/**
 * Every row of every object, read from its database file while the edge is stopped. A request for
 * consent keeps the resource that the agent named, and here a loan's name has its customer's in it.
 */
async function storedRows() {
  await edge.kill();
  const rows = globSync("**/*.sqlite", { cwd: edge.stateFolder }).map((file) => {
    using database = new DatabaseSync(join(edge.stateFolder, file));
    const hasRecords = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'records'").get();
    const text = hasRecords ? JSON.stringify(database.prepare("SELECT * FROM records").all()) : "";
    return file.includes("Consent") ? text.replaceAll(/loan-of-[\w-]+/g, "") : text;
  });
  await edge.start();
  return rows.join("\n");
}

/** Alarms keep their real time, so an event is what makes the object look at its timers. */
async function wake(customer) {
  const { path } = await establish({ customer });
  return ok(await company.delete(path));
}

test("an export has every record of the customer, and the same in pages of any size", async () => {
  const { customer, user, path, question, operation } = await withHistory(world);
  await eventsTaken(customer);
  const { records, next } = await exportOf(customer);
  const { operation_id, request_id } = operation;
  assert.equal(next, null);
  assert.equal(records.length, 6);
  assert.partialDeepStrictEqual(records, [
    { type: "consent", data: ok(await company.get(`/customers/${customer}/consents`)).consents[0] },
    { type: "delegation", data: { sub: user.sub, client_name: "Juniper", revoked: null } },
    { type: "relationship", data: ok(await company.get(path)) },
    { type: "outbox", data: ok(await company.get(`/outbox/${question.outbox_id}`)) },
    {
      type: "operation",
      data: { operation_id, events: [{ to: "received" }, { to: "succeeded" }] },
      proof: ok(await company.get(`/operations/${operation_id}/proof`)),
    },
    { type: "agent_request", data: { request_id, target: operation.target } },
  ]);

  for (const limit of [1, 4]) {
    const paged = [];
    for (let cursor = ""; cursor !== null;) {
      const page = await exportOf(customer, `?limit=${limit}${cursor && `&cursor=${cursor}`}`);
      assert.ok(page.records.length <= limit);
      paged.push(...page.records);
      cursor = page.next;
    }
    assert.deepEqual(paged, records);
  }
  assert.deepEqual(await exportOf(unique("stranger")), { records: [], next: null });
});

test("after an erasure nothing names the customer, and old tokens and ids fail cleanly", async () => {
  const erased = await withHistory(world);
  const { customer, user, tokens, path, question, operation } = erased;
  const open = ok(await erased.send(), 201);
  const unredeemed = await approve({ customer });
  // A request that waits for authority is in its Party object alone.
  const plain = await establish({ customer });
  ok(await askToExtend(plain), 202);
  assert.ok((await storedRows()).includes(customer));

  for (const _ of ["once", "again"]) {
    assert.deepEqual(ok(await erase(customer)), { customer_id: customer, erased: true });
  }
  const rows = await storedRows();
  for (const text of [customer, user.sub, plain.user.sub]) assert.ok(!rows.includes(text), text);

  assert.deepEqual(await typesOf(customer), []);
  refused(await company.get(path), 404, "relationship_not_found");
  refused(await erased.send(), 404, "relationship_not_found");
  refused(await company.get(`/outbox/${question.outbox_id}`), 404, "outbox_not_found");
  refused(await company.get(`/operations/${operation.operation_id}`), 404, "operation_not_found");
  refused(await user.reply(open, "keep"), 401, "invalid_token");
  refused(await askToExtend(erased), 401, "invalid_token");
  refused(await user.refresh(tokens), 400, "invalid_grant");
  refused(await unredeemed.user.redeem(unredeemed.device), 400, "invalid_grant");
  ok(await user.agent.revoke(tokens.refresh_token));

  const returned = await establish({ customer, user });
  ok(await returned.send(), 201);
  refused(await user.call("GET", `/requests/${operation.request_id}`), 404, "request_not_found");
});

test("two customers that share one person at an agent are exported and erased apart", async () => {
  const first = await withHistory(world);
  const second = await withHistory(world, { user: first.user });
  await eventsTaken(second.customer);
  const before = await exportOf(second.customer);
  assert.ok(!JSON.stringify(before).includes(first.customer));
  ok(await erase(first.customer));
  assert.deepEqual(await exportOf(second.customer), before);
  assert.equal(ok(await askToExtend(second, second)).state, "succeeded");
});

test("a request that awaits its quote during an erasure leaves nothing behind", async (t) => {
  const link = await establish({ capability: true });
  t.mock.method(backend.on, "operation.quote", async (data) => {
    ok(await erase(link.customer));
    return lending["operation.quote"](data);
  });
  refused(await askToExtend(link), 401, "invalid_token");
  assert.ok(!(await storedRows()).includes(link.customer));
});

test("an erasure is refused while an execution has no outcome", async (t) => {
  const link = await establish({ capability: true });
  const proposed = ok(await askToExtend(link), 201);
  let refusal;
  t.mock.method(backend.on, "operation.execute", async () => {
    refusal = await erase(link.customer);
    return { status: "applied" };
  });
  assert.equal(ok(await accept(link, proposed)).state, "succeeded");
  assert.equal(refused(refusal, 409, "operation_unsettled").operation_id, proposed.operation_id);
  ok(await erase(link.customer));
});

test("ended records delete themselves, and an operation's id never comes back", async () => {
  const live = await withHistory(world, { limits: { duration_seconds: 30 * DAY } });
  const { customer, user, tokens, question, operation } = live;
  const ended = await establish({ customer });
  ok(await company.delete(`/delegations/${ended.decided.delegation_id}`));
  await eventsTaken(customer);

  await edge.advance(RETENTION + DAY);
  await wake(customer);
  await eventually(async () => (await company.get(ended.path)).status === 404);
  refused(await company.get(`/outbox/${question.outbox_id}`), 404, "outbox_not_found");
  await eventsTaken(customer);
  const { records } = await exportOf(customer);
  assert.ok(!JSON.stringify(records).includes(ended.decided.delegation_id));
  assert.equal(records.filter(({ type }) => type === "consent").length, 2);

  ok(await user.refresh(tokens));
  ok(await live.send(), 201);
  const again = ok(await askToExtend(live, live), 201);
  assert.notEqual(again.operation_id, operation.operation_id);
  refused(await accept(live, operation), 404, "proposal_not_found");
  refused(await company.get(`/operations/${operation.operation_id}`), 404, "operation_not_found");
  assert.equal(backend.received("operation.execute", { customer_id: customer }).length, 1);
});

test("what was spent under a cap still counts after the retention period", async (t) => {
  const terms = { total: 60 };
  t.mock.method(backend.on, "operation.quote", () => ({ summary: "Another week", terms }));
  t.mock.method(backend.on, "operation.read_back", () => ({ observed: terms }));
  const link = { customer: unique("customer"), user: await agent.user() };
  const { customer, user } = link;
  const entry = { ...capabilityEntry(loanOf(customer)), limits: { max_total_clp: 100 } };
  const device = ok(await agent.requestConsent([entry]));
  ok(await company.decide(device.user_code, customer, { relationship: false }));
  const tokens = ok(await user.redeem(device));
  ok(await accept(link, ok(await askToExtend(link), 201)));
  const ended = await wake(customer);
  await eventsTaken(customer);

  await edge.advance(RETENTION + DAY);
  await wake(customer);
  const swept = `/relationships/${ended.relationship_id}`;
  await eventually(async () => (await company.get(swept)).status === 404);
  ok(await user.refresh(tokens));
  assert.equal(ok(await askToExtend(link), 202).state, "authorization_required");
});
