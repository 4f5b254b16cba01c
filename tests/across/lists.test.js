import assert from "node:assert/strict";
import { test } from "node:test";
import { startOperations } from "../operations/world.js";
import { DAY } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused } from "../support/http.js";
import { NOTICE, QUESTION, loanOf } from "../support/setup.js";
import { acrossCustomers } from "./support.js";

const world = await startOperations();
const { edge, backend, company, agent, newAgent, establish, link } = world;
const { list, lists } = acrossCustomers(world);
const status = (code) => () => new Response(null, { status: code });

test("requests are listed across customers, by each filter, and counted", async () => {
  const other = await newAgent();
  const [ana, bo] = [await establish(), await establish({ user: await other.user() })];
  const answered = ok(await ana.send({ metadata: { note: "private" } }), 201);
  ok(await ana.user.reply(answered, "keep"));
  const open = ok(await ana.send(), 201);
  bo.user.inbox = status(400);
  const failed = ok(await bo.send({ action: NOTICE }), 201);
  assert.equal(failed.client_id, other.clientId);
  await edge.logged("attempt_failed", other.clientId);

  const [a, o, f] = [answered, open, failed].map(({ outbox_id }) => ({ outbox_id }));
  const answer = { question: { state: "answered", decision: "keep" } };
  const items = await lists("outbox", {}, [{ ...f, delivery: "fallido" }, o, { ...a, ...answer }]);
  assert.doesNotMatch(JSON.stringify(items), /Middlemarch|private/);
  for (const [query, expected] of [
    [{ customer_id: ana.customer }, [o, a]],
    [{ client_id: other.clientId }, [f]],
    [{ action: QUESTION, question_state: "open" }, [o]],
    [{ target_id: loanOf(bo.customer), delivery: "fallido" }, [f]],
    [{ since: open.created_at, until: failed.created_at }, [o]],
    [{ customer_id: "' OR 1 --" }, []],
  ]) {
    await lists("outbox", query, expected);
  }
  const own = ok(await company.get(`${ana.path}/outbox?question_state=answered&other=1`)).outbox;
  assert.partialDeepStrictEqual(own, [{ ...a, metadata: { note: "private" } }]);
  assert.equal(own.length, 1);

  const { stats } = ok(await company.get("/stats?by=action"));
  assert.partialDeepStrictEqual(stats, [
    { key: QUESTION, sent: 2, delivered: 2, failed: 0, answered: 1, decisions: { keep: 1 } },
    { key: NOTICE, sent: 1, delivered: 0, failed: 1, answered: 0, seconds_to_answer: null },
  ]);
  assert.ok(stats[0].seconds_to_answer.mean > 0);
  assert.equal(ok(await company.get("/stats")).stats[0].key, answered.created_at.slice(0, 10));
  await lists("agents", {}, [
    { client_id: other.clientId, name: "Juniper", relationships: 1, deliveries: 0, failures: 1 },
    { client_id: agent.clientId, status: "allowed", deliveries: 2 },
  ]);
  const metrics = ok(await company.get("/metrics"));
  assert.match(metrics, /^vxp_questions_open 1$/m);
  assert.match(metrics, /^vxp_deliveries_failed_last_day 1$/m);
  assert.match(metrics, /^vxp_index_lag_seconds [1-9]/m);
});

test("pages meet without a gap, across shards", async () => {
  const other = await newAgent();
  const [{ clientId }, users] = [other, await atOnce(9, () => other.user())];
  const ids = await Promise.all(users.map(async (user) => (await establish({ user })).id));
  await eventually(async () => (await list("relationships", { client_id: clientId })).length === 9);
  const found = [];
  for (let cursor = ""; cursor !== null;) {
    const query = new URLSearchParams({ client_id: clientId, limit: 2, ...(cursor && { cursor }) });
    const page = ok(await company.get(`/relationships?${query}`));
    found.push(...page.relationships);
    cursor = page.next;
  }
  assert.deepEqual(found.map((it) => it.relationship_id).toSorted(), ids.toSorted());
  const times = found.map((it) => it.created_at);
  assert.deepEqual(times, times.toSorted().toReversed());
});

test("a query that cannot be meant is refused by name", async () => {
  for (const [path, cause] of [
    ["/outbox?customer=1", /^customer: .*customer_id/],
    ["/outbox?delivery=failed", /^delivery: .*fallido/],
    ["/outbox?since=yesterday", /^since/],
    ["/outbox?cursor=abc", /^cursor/],
    ["/relationships?action=", /^action/],
    ["/stats?by=week", /^by/],
    ["/agents?status=odd", /^status/],
    ["/pause?x=1", /x/],
  ]) {
    refused(await company.get(path), 400, "invalid_request", cause);
  }
});

test("what waits for review is listed, and the review is audited", async () => {
  const { loan, customer: customer_id, propose, accept } = await link();
  loan.quote = { review_required: true };
  const { operation_id } = ok(await accept(await propose()), 202);
  await lists("operations", { waiting_for: "review" }, [{ operation_id, customer_id }]);
  const { terms_digest } = ok(await company.get(`/operations/${operation_id}`));
  const review = { decision: "denied", terms_digest, role: "librarian" };
  const answer = await company.call("POST", `/operations/${operation_id}/review`, review, {
    "vxp-actor": "Zo%C3%AB",
  });
  await lists("operations", { waiting_for: "review" }, []);
  const request_id = answer.headers.get("x-request-id");
  await lists("audit", { actor: "Zoë" }, [
    { action: "operation.reviewed", subject: operation_id, detail: "denied", request_id },
  ]);
  const own = (query) => company.get(`/customers/${customer_id}/operations?${query}`);
  assert.equal(ok(await own("state=failed")).operations[0].operation_id, operation_id);
  assert.deepEqual(ok(await own("state=proposed")).operations, []);
});

test("events that the backend has not taken are listed, and sent again", async () => {
  backend.on["relationship.created"] = () =>
    new Response(null, { status: 503, headers: { "retry-after": "600" } });
  const { customer: customer_id } = await establish();
  const [{ event_id }] = await lists("events", { state: "retrying" }, [
    { customer_id, attempts: 1 },
  ]);
  assert.match(ok(await company.get("/metrics")), /^vxp_oldest_pending_event_seconds [1-9]/m);
  delete backend.on["relationship.created"];
  assert.deepEqual(ok(await company.call("POST", "/events/replay")), { replayed: 1, next: null });
  await lists("events", {}, []);
  await lists("audit", { action: "event.replayed" }, [{ subject: event_id, customer_id }]);
});

test("a customer with two assistants is reached through the one that is named", async () => {
  const first = await establish();
  const { customer } = first;
  const second = await establish({ customer, user: await (await newAgent()).user() });
  const send = (client_id) =>
    company.send(`/customers/${customer}`, requestBody(customer, { client_id }));
  assert.equal(ok(await send(undefined), 201).relationship_id, second.id);
  assert.equal(ok(await send(agent.clientId), 201).relationship_id, first.id);
  refused(await send("https://other.example/agent.json"), 404, "relationship_not_found");
  refused(await second.send({ client_id: agent.clientId }), 404, "relationship_not_found");
});

test("a retry sends the same message again, free, while that is valid", async () => {
  const { user, send, remaining } = await establish();
  const retry = ({ outbox_id }) => company.call("POST", `/outbox/${outbox_id}/retry`);
  user.inbox = status(400);
  const [notice, question] = [ok(await send({ action: NOTICE }), 201), ok(await send(), 201)];
  const left = await remaining();
  user.inbox = status(202);
  for (const answer of await atOnce(2, () => retry(notice))) ok(answer);
  assert.partialDeepStrictEqual(ok(await retry(notice)), { delivery: "entregado", failure: null });
  assert.deepEqual(
    user.messages.slice(2).map(({ jws }) => jws),
    [user.messages[0].jws],
  );
  assert.equal(await remaining(), left);
  refused(await retry(question), 409, "not_retryable", /has ended/);
});

test("while the index is down, work goes on and an erasure says that it is not done", async () => {
  const { customer: customer_id, path, user, send } = await establish();
  await lists("relationships", { customer_id }, [{ state: "active" }]);
  await edge.restart({ failingCalls: ["Update", "Search", "ForgetCustomer"] });
  ok(await user.reply(ok(await send(), 201), "keep"));
  ok(await company.delete(path));
  ok(await company.get(`/customers/${customer_id}/export`));
  refused(await company.delete(`/customers/${customer_id}`), 503, "temporarily_unavailable");
  const before = new Date(Date.now()).toISOString();

  await edge.restart();
  ok(await company.delete(`/customers/${customer_id}`));
  for (const name of ["relationships", "outbox", "audit"]) {
    assert.deepEqual(await list(name, { customer_id }), []);
  }
  const entries = (await list("audit", { until: before, limit: 4 })).map((it) => [
    it.action,
    it.customer_id,
    it.subject,
  ]);
  const actions = [
    "customer.erased",
    "customer.exported",
    "relationship.revoked",
    "consent.decided",
  ];
  assert.deepEqual(
    entries,
    actions.map((action) => [action, null, null]),
  );
});

test("a relationship expires in the list without a write", async () => {
  const { customer: customer_id } = await establish({ limits: { duration_seconds: DAY } });
  await lists("relationships", { customer_id, state: "active", action: NOTICE }, [{}]);
  await edge.advance(DAY);
  const expires_before = new Date(Date.now()).toISOString();
  await lists("relationships", { state: "expired", expires_before }, [
    { customer_id, state: "expired" },
  ]);
  await lists("relationships", { customer_id, state: "active" }, []);
  const own = await company.get(`/customers/${customer_id}/relationships?state=active`);
  assert.deepEqual(ok(own).relationships, []);
});
