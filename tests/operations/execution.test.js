// A faulty backend. Whatever it does, it is told to execute once at most.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { HOUR } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused } from "../support/http.js";
import { DUE, never, pause, unavailable } from "./library.js";
import { LATER, startOperations } from "./world.js";

const { edge, backend, company, newAgent, delegate, link, staff } = await startOperations();

const UP_TO_EXECUTION = "request terms user_approval execution";
const CORRECTED = `${UP_TO_EXECUTION} outcome read_back correction`;
const afterTheEffect = (fault) => (usual) => (usual(), fault());

const SILENCES = {
  "a timeout": never,
  "an error status": unavailable,
  "a dropped connection": () => Response.error(),
  "an answer that means nothing": () => ({ status: "queued" }),
};

describe("on the real clock", { concurrency: true }, () => {
  for (const [silence, fault] of Object.entries(SILENCES)) {
    test(`O7: ${silence} before the effect is unknown, then failed by reading`, async () => {
      const { loan, propose, accept, reaches, audit } = await link();
      loan.faults.execute = fault;
      const view = ok(await accept(await propose()), 202);
      assert.deepEqual(
        [view.state, view.projections.poppy],
        ["pending_verification", "in_progress"],
      );

      assert.equal((await reaches(view, "failed")).reason, "not_applied");
      const { kinds, body } = await audit(view);
      assert.deepEqual([kinds, body("outcome").state], [CORRECTED, "unknown"]);
      const [{ not_after }, lastRead] = [
        loan.calls("execute")[0].data,
        loan.calls("read_back").at(-1),
      ];
      assert.ok(lastRead.timestamp > not_after, "it was believed while it could still be applied");
      assert.deepEqual([loan.executions(), loan.due], [1, DUE]);
    });

    test(`O7: ${silence} after the effect is unknown, then succeeded by reading`, async () => {
      const { loan, propose, accept, reaches, audit } = await link();
      loan.faults.execute = afterTheEffect(fault);
      const resume = pause(loan, "read_back");
      const view = ok(await accept(await propose()), 202);
      assert.equal(ok(await accept(view)).state, "pending_verification");
      const unknown = await audit(view);
      assert.equal(unknown.kinds, `${UP_TO_EXECUTION} outcome`);

      resume();
      await reaches(view, "succeeded");
      const { kinds, chain } = await audit(view);
      assert.deepEqual([kinds, chain.slice(0, 5)], [CORRECTED, unknown.chain]);
      assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
    });
  }

  test("O7: the backend's word is not enough while it cannot be read back", async () => {
    const { loan, propose, accept, reaches, audit } = await link();
    loan.faults.read_back = unavailable;
    const view = ok(await accept(await propose()), 202);
    assert.deepEqual([view.state, view.result], ["pending_verification", null]);
    loan.faults = {};
    await reaches(view, "succeeded");
    assert.deepEqual([(await audit(view)).kinds, loan.executions()], [CORRECTED, 1]);
  });

  test("after a slow execution the agent is answered before the read-back", async () => {
    const { loan, propose, accept, reaches, audit } = await link();
    loan.faults.execute = afterTheEffect(() => sleep(4200, { status: "applied" }));
    const resume = pause(loan, "read_back");
    const view = ok(await accept(await propose()), 202);
    resume();
    assert.equal(view.state, "executing");
    await reaches(view, "succeeded");
    assert.equal((await audit(view)).kinds, `${UP_TO_EXECUTION} read_back outcome`);
  });
});

test("O7: a wrong read-back is never succeeded, whatever the backend says of it", async () => {
  const { loan, propose, accept, states, audit } = await link();
  loan.faults.read_back = (usual) => ({
    observed: { ...usual().observed, due: DUE },
    matches: true,
  });
  const view = ok(await accept(await propose()), 202);
  assert.deepEqual((await states(view)).slice(3), [
    "executing",
    "pending_verification",
    "waiting_human",
  ]);
  const { kinds, body } = await audit(view);
  assert.equal(kinds, `${UP_TO_EXECUTION} read_back outcome`);
  assert.deepEqual([body("read_back").matches_terms, body("outcome").state], [false, "unknown"]);

  const event = await backend.next("operation.review_required", {
    operation_id: view.operation_id,
  });
  assert.deepEqual(
    [event.waiting_for, event.observed.due, loan.executions()],
    ["settlement", DUE, 1],
  );
});

test("O7: a read-back that leaves out a term, or denies the execution, is a contradiction", async () => {
  for (const change of [{ observed: { due: LATER } }, { execution: "not_applied" }]) {
    const { loan, propose, accept, audit } = await link();
    loan.faults.read_back = (usual) => ({ ...usual(), ...change });
    const view = ok(await accept(await propose()), 202);
    assert.deepEqual([view.state, loan.executions()], ["waiting_human", 1]);
    assert.equal((await audit(view)).body("outcome").state, "unknown");
  }
});

test("O6: a stale precondition fails without effect, and frees the resource", async () => {
  const { loan, propose, accept, audit } = await link();
  const view = await propose();
  loan.version = 7;
  assert.partialDeepStrictEqual(ok(await accept(view)), {
    state: "failed",
    reason: "precondition_failed",
    projections: { poppy: "failed", a2a: "TASK_STATE_FAILED" },
  });
  assert.deepEqual(loan.calls("execute")[0].data.precondition, { version: 1 });
  assert.equal((await audit(view)).kinds, `${UP_TO_EXECUTION} outcome`);
  assert.deepEqual([loan.executions(), loan.due], [1, DUE]);
  assert.equal(ok(await accept(await propose())).state, "succeeded");
});

test("O6, invariant 4: twenty concurrent accepts execute once", async () => {
  const { loan, propose, accept, reaches, audit } = await link();
  const view = await propose();
  for (const answer of await atOnce(20, () => accept(view))) {
    assert.equal(ok(answer).proposal.state, "accepted");
  }
  await reaches(view, "succeeded");
  assert.equal((await audit(view)).kinds, `${UP_TO_EXECUTION} read_back outcome`);
  assert.equal(loan.executions(), 1);
});

/** Two agents of one customer, each with terms for the one loan. */
async function rivals() {
  const one = await link();
  const other = await delegate({ customer: one.customer, user: await (await newAgent()).user() });
  one.view = await one.propose();
  other.view = ok(await other.request({ parameters: { due: "2027-03-05" } }), 201);
  return [one, other];
}

test("O6: of two agents that race for one loan, the second is not even sent", async () => {
  const agents = await rivals();
  const { loan } = agents[0];
  const resume = pause(loan, "execute");
  const accepts = agents.map(({ accept, view }) => accept(view));
  const lost = ok(await Promise.race(accepts));
  assert.deepEqual([lost.state, lost.reason], ["failed", "resource_busy"]);
  refused(await agents[1].request(), 409, "resource_busy");
  resume();

  const won = (await Promise.all(accepts)).find(({ body }) => body.state === "succeeded").body;
  for (const { audit, view } of agents) await audit(view);
  assert.deepEqual([loan.executions(), loan.due], [1, won.proposal.terms.due]);
});

test("O6: the agent that comes after its rival fails on the quoted precondition", async () => {
  const [one, other] = await rivals();
  ok(await one.accept(one.view));
  assert.equal(ok(await other.accept(other.view)).reason, "precondition_failed");
  assert.deepEqual([one.loan.executions(), one.loan.applied], [2, [one.view.operation_id]]);
});

test("once it is sent, neither a cancellation nor a revocation changes the outcome", async () => {
  const { loan, path, propose, accept, cancel, reaches, audit } = await link();
  const view = await propose();
  const resume = pause(loan, "execute");
  const accepting = accept(view);
  await eventually(loan.executions);

  const { state, cancellation } = ok(await cancel(view), 202);
  const { requested_at, ...promise } = cancellation;
  assert.deepEqual(
    [state, promise],
    ["executing", { status: "requested", reversal_promised: false }],
  );
  assert.equal(ok(await cancel(view), 202).cancellation.requested_at, requested_at);
  ok(await company.delete(path));
  resume();
  await accepting;
  await reaches(view, "succeeded");
  assert.deepEqual(
    [(await audit(view)).body("outcome").state, loan.executions()],
    ["succeeded", 1],
  );
});

test("O7: an hour of reading that settles nothing goes to the staff", async () => {
  const { loan, propose, accept } = await link();
  Object.assign(loan.faults, { execute: unavailable, read_back: unavailable });
  const view = ok(await accept(await propose()), 202);
  await edge.advance(HOUR + 60);
  await backend.next("operation.review_required", { operation_id: view.operation_id });
  assert.deepEqual([ok(await staff.read(view)).state, loan.executions()], ["waiting_human", 1]);
});
