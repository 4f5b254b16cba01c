// What an agent asks for of its own accord.

import assert from "node:assert/strict";
import { test } from "node:test";
import { capabilityEntry } from "../support/agent.js";
import { HOUR } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { CAPABILITY, loanOf } from "../support/setup.js";
import { DUE, pause, unavailable } from "./library.js";
import { LATER, READ, startOperations } from "./world.js";

const { edge, company, agent, visit, delegate, link } = await startOperations();
const capped = (max_total_clp) => ({ limits: { max_total_clp } });
const costing = (total) => ({ parameters: { due: LATER, total } });

test("a request under a capability is quoted, accepted, executed and proved", async () => {
  const { loan, request, accept, audit } = await delegate();
  const view = ok(await request(), 201);
  assert.equal(loan.calls("quote")[0].data.initiator, "agent");
  assert.deepEqual([view.state, view.effects, view.result], ["proposed", [], null]);
  assert.equal(view.proof_url, `${edge.endpoint}/requests/${view.request_id}/proof`);
  assert.equal(loan.executions(), 0);

  assert.equal(ok(await accept(view)).state, "succeeded");
  assert.equal(
    (await audit(view)).kinds,
    "request terms user_approval execution read_back outcome",
  );
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
});

test("O2: a request waits for authority, names it, and goes on under a better token", async () => {
  const { loan, request, read, allow } = await visit();
  const waiting = ok(await request({}, "key"), 202);
  assert.deepEqual(waiting, {
    request_id: waiting.request_id,
    operation: CAPABILITY,
    target: { loan_ref: loan.identifier },
    state: "authorization_required",
    projections: { poppy: null, a2a: "TASK_STATE_AUTH_REQUIRED" },
    authorization: {
      error: "authorization_required",
      authorization_details: [capabilityEntry(loan.identifier)],
      device_authorization_endpoint: (await agent.metadata()).device_authorization_endpoint,
      resource: edge.endpoint,
    },
  });
  assert.deepEqual([ok(await request({}, "key")), ok(await read(waiting))], [waiting, waiting]);
  refused(await read(waiting, "/proof"), 404, "request_not_found");
  assert.deepEqual(loan.calls("quote"), []);

  await allow();
  assert.deepEqual(ok(await read(waiting)), waiting);
  assert.equal(ok(await request({}, "key"), 201).request_id, waiting.request_id);
  const { events } = ok(await read(waiting, "/events"));
  assert.deepEqual(
    events.map(({ seq, from, to, poppy, a2a }) => [seq, from, to, poppy, a2a]),
    [
      [0, null, "received", undefined, "TASK_STATE_SUBMITTED"],
      [1, "received", "authorization_required", undefined, "TASK_STATE_AUTH_REQUIRED"],
      [2, "authorization_required", "proposed", "proposed", "TASK_STATE_INPUT_REQUIRED"],
    ],
  );
  assert.ok(events.every(({ at, reason }) => Date.parse(at) && reason));
});

test("O2: a relationship, another resource or another capability is no authority", async () => {
  ok(await (await link()).request(), 202);
  ok(await (await delegate()).request({ target: { loan_ref: loanOf("another") } }), 202);
  ok(await (await delegate({ entry: { actions: [READ] } })).request(), 202);
});

test("a key fits one body, while the request waits and afterwards", async () => {
  const { request, allow } = await visit();
  const other = () => request({ parameters: { due: "2027-03-01" } }, "key");
  const { request_id } = ok(await request({}, "key"), 202);
  assert.equal(refused(await other(), 409, "idempotency_key_reused").request_id, request_id);
  await allow();
  refused(await other(), 409, "idempotency_key_reused");
  ok(await request({}, "key"), 201);
  refused(await other(), 409, "idempotency_key_reused");
  refused(await request({}, null), 400, "idempotency_key_required");
});

test("concurrent requests with one key make one operation, and a repeat gives it as it stands", async () => {
  const { loan, request, accept } = await delegate();
  const answers = await atOnce(8, () => request({}, "key"));
  assert.deepEqual(tally(answers), { 200: 7, 201: 1 });
  for (const { body } of answers) assert.deepEqual(body, answers[0].body);

  const done = ok(await accept(answers[0].body));
  assert.deepEqual(ok(await request({}, "key")), done);
  assert.equal(loan.executions(), 1);
});

test("O1: a key is one person's, and its request stays with one account", async () => {
  const [one, another] = await atOnce(2, () => delegate());
  const view = ok(await one.request({}, "key"), 201);
  assert.notEqual(ok(await another.request({}, "key"), 201).request_id, view.request_id);

  ok(await one.user.session());
  refused(await one.request({}, "key"), 403, "sign_in_required");
  for (const path of ["", "/events", "/proof"]) {
    refused(await one.read(view, path), 403, "sign_in_required");
  }
  refused(await one.cancel(view), 403, "sign_in_required");
  refused(await one.accept(view), 403, "authorization_required");

  await delegate({ user: one.user });
  refused(await one.request({}, "key"), 409, "request_exists");
  refused(await one.read(view), 404, "request_not_found");
});

test("O3: a resource that has changed hands is missing, and a refused quote leaves the key free", async () => {
  const { customer, loan, request } = await delegate();
  loan.owner = "someone else";
  refused(await request({}, "key"), 404, "target_not_found");
  loan.owner = customer;
  refused(await request({ parameters: {} }, "key"), 422, "quote_unavailable");
  loan.faults.quote = unavailable;
  refused(await request({}, "key"), 502, "backend_unavailable");
  loan.faults = {};
  ok(await request({}, "key"), 201);
});

test("a read capability gives its result with no key, and makes no request", async () => {
  const { customer, loan, request, allow } = await visit();
  const ask = () => request({ operation: READ, parameters: undefined }, null);
  const { authorization_details } = refused(await ask(), 403, "authorization_required");
  await allow(authorization_details[0]);
  assert.deepEqual(ok(await ask()), { operation: READ, effect: "read", result: { due: DUE } });
  assert.deepEqual(ok(await company.get(`/customers/${customer}/operations`)).operations, []);

  loan.faults.read = () => ({});
  refused(await ask(), 502, "backend_unavailable", /result/);
  loan.owner = "someone else";
  refused(await ask(), 404, "target_not_found");
});

test("O2: a quote above the cap waits, and names the amount to ask for", async () => {
  const { request, allow, accept } = await visit();
  const ask = () => request(costing("5000"), "key");
  ok(await ask(), 202);
  await allow(capped(4999));
  const [needed] = ok(await ask(), 202).authorization.authorization_details;
  assert.deepEqual(needed.limits, { max_total_clp: 5000 });
  ok(await ask());
  await allow(needed);
  assert.equal(ok(await accept(ok(await ask(), 201))).state, "succeeded");
});

test("O2: the cap is on the total of what was accepted, and a failure spends none of it", async () => {
  const { loan, request, accept, counter } = await delegate({ entry: capped(100) });
  const [first, stale, large] = await atOnce(3, async (at) =>
    ok(await request(costing([60, 40, 41][at])), 201),
  );
  assert.equal(ok(await accept(first)).state, "succeeded");
  const { authorization_details } = refused(await accept(large), 403, "authorization_required");
  assert.deepEqual(authorization_details[0].limits, { max_total_clp: 41 });
  const { state, effects } = ok(await accept(stale));
  const effect = { system: "company_system", change: stale.proposal.summary, applied: false };
  assert.deepEqual([state, effects], ["failed", [effect]]);

  const cheaper = ok(await counter(large, costing(40).parameters));
  assert.equal(ok(await accept(cheaper)).state, "succeeded");
  ok(await request(costing(1)), 202);
  ok(await request(), 201);
  assert.equal(loan.applied.length, 2);
});

test("a standing permission accepts only terms that need no approval, and the proof says so", async () => {
  const { loan, request, accept, audit } = await delegate();
  refused(
    await accept(ok(await request(), 201), "standing_permission"),
    403,
    "user_approval_required",
  );
  loan.quote = { user_approval_required: false };
  const view = ok(await accept(ok(await request(), 201), "standing_permission"));
  assert.equal((await audit(view)).body("user_approval").basis, "standing_permission");
});

test("cancelling ends a request that waits for authority or for an answer", async () => {
  const { loan, request, allow, cancel, accept, audit } = await visit();
  const cancelled = ok(await cancel(ok(await request({}, "key"), 202)));
  assert.partialDeepStrictEqual(cancelled, {
    state: "cancelled",
    reason: "cancelled_before_proposal",
    projections: { poppy: null, a2a: "TASK_STATE_CANCELED" },
  });
  await allow();
  assert.deepEqual(ok(await request({}, "key")), cancelled);

  const view = ok(await cancel(ok(await request(), 201)));
  assert.deepEqual([view.state, view.reason], ["cancelled", "cancelled_by_agent"]);
  assert.deepEqual(ok(await cancel(view)), view);
  refused(await accept(view), 409, "proposal_not_acceptable");
  assert.equal((await audit(view)).kinds, "request terms outcome");
  assert.equal(loan.executions(), 0);
});

test("invariant 3: revoking a delegation cancels its requests, even one that is being quoted", async () => {
  const { delegation_id, loan, request, read, accept } = await delegate();
  const view = ok(await request(), 201);
  const resume = pause(loan, "quote");
  const asking = request();
  await eventually(() => loan.calls("quote").length === 2);
  ok(await company.delete(`/delegations/${delegation_id}`));
  resume();

  refused(await asking, 403, "authorization_required");
  refused(await accept(view), 403, "authorization_required");
  assert.deepEqual([ok(await read(view)).reason, loan.executions()], ["delegation_revoked", 0]);
});

test("a request waits an hour for authority", async () => {
  const { user, request, read } = await visit();
  const waiting = ok(await request(), 202);
  await edge.advance(HOUR);
  ok(await user.session());
  assert.equal(ok(await read(waiting)).state, "expired");
});
