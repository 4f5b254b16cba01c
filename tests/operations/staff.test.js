// What the company's staff decide: a required review, and an execution that is in doubt.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { termsDigest } from "./audit.js";
import { DUE } from "./library.js";
import { LATER, startOperations } from "./world.js";

const { edge, backend, company, link, delegate, staff } = await startOperations();

async function inReview(options) {
  const linked = await link(options);
  linked.loan.quote = { review_required: true };
  return { ...linked, view: ok(await linked.accept(await linked.propose()), 202) };
}

/** The backend says that it applied the terms, and its loan has another date. */
async function inDoubt() {
  const linked = await link();
  linked.loan.faults.execute = (usual) => {
    const answer = usual();
    linked.loan.due = DUE;
    return answer;
  };
  const view = ok(await linked.accept(await linked.propose()), 202);
  linked.loan.faults = {};
  return { ...linked, view };
}

test("O5: execution waits for an approval of the accepted digest, and happens once", async () => {
  const { customer, loan, view, audit } = await inReview();
  const event = await backend.next("operation.review_required", {
    operation_id: view.operation_id,
  });
  const terms_digest = termsDigest(edge.issuer, view);
  assert.partialDeepStrictEqual(event, {
    state: "waiting_human",
    waiting_for: "review",
    terms_digest,
  });
  const unsettled = async () =>
    ok(await company.get(`/customers/${customer}/operations`)).operations;
  assert.deepEqual(await unsettled(), [event]);

  const approval = { decision: "approved", terms_digest, role: "librarian" };
  refused(
    await staff.review(view, { ...approval, terms_digest: "sha-256:other" }),
    409,
    "terms_changed",
  );
  refused(await staff.settle(view, "succeeded"), 409, "not_waiting");
  assert.equal(loan.executions(), 0);

  assert.deepEqual(tally(await atOnce(5, () => staff.review(view, approval))), {
    200: 1,
    "409 not_waiting": 4,
  });
  const { kinds, body } = await audit(view);
  assert.equal(kinds, "request terms user_approval company_review execution read_back outcome");
  assert.deepEqual(body("company_review"), { ...approval, revision: 1 });
  assert.equal(body("terms").company_review_required, true);
  assert.deepEqual([loan.executions(), loan.due, await unsettled()], [1, LATER, []]);
});

test("O5: staff cannot approve before the person does", async () => {
  const { loan, propose } = await link();
  loan.quote = { review_required: true };
  refused(await staff.decide(await propose(), "approved"), 409, "not_waiting");
  assert.equal(loan.executions(), 0);
});

test("O5: a denial fails it", async () => {
  const { loan, view, audit } = await inReview();
  const { state, reason } = ok(await staff.decide(view, "denied"));
  assert.deepEqual([state, reason, loan.executions()], ["failed", "review_denied", 0]);
  assert.equal((await audit(view)).kinds, "request terms user_approval company_review outcome");
});

test("invariant 3: a revocation or a cancellation during the review stops the execution", async () => {
  for (const stop of [({ path }) => company.delete(path), ({ cancel, view }) => cancel(view)]) {
    const reviewed = await inReview();
    const { loan, view, audit } = reviewed;
    ok(await stop(reviewed));
    assert.equal(
      refused(await staff.decide(view, "approved"), 409, "not_waiting").state,
      "cancelled",
    );
    assert.deepEqual(
      [(await audit(view)).kinds, loan.executions()],
      ["request terms user_approval outcome", 0],
    );
  }
});

test("invariant 3: so does revoking the other delegation that accepted it", async () => {
  const { user, customer, loan, propose, accept } = await link();
  loan.quote = { review_required: true };
  const view = await propose();
  const { delegation_id } = await delegate({ user, customer });
  ok(await accept(view), 202);
  ok(await company.delete(`/delegations/${delegation_id}`));
  assert.equal(ok(await staff.read(view)).reason, "delegation_revoked");
});

test("O7: staff settle as succeeded only what then reads back", async () => {
  const { loan, view, audit } = await inDoubt();
  refused(await staff.decide(view, "approved"), 409, "not_waiting");
  assert.equal(
    refused(await staff.settle(view, "succeeded"), 409, "read_back_mismatch").observed.due,
    DUE,
  );

  loan.due = LATER;
  assert.equal(ok(await staff.settle(view, "succeeded")).state, "succeeded");
  assert.match((await audit(view)).kinds, /execution read_back outcome read_back correction$/);
  refused(await staff.settle(view, "failed"), 409, "not_waiting");
  assert.equal(loan.executions(), 1);
});

test("O7: staff who make the change by hand can settle it as succeeded", async () => {
  const { loan, propose, accept, audit } = await link();
  loan.faults.execute = () => ({ status: "applied" });
  const view = ok(await accept(await propose()), 202);
  loan.due = LATER;
  loan.reader = view.proposal.terms.reader;
  assert.equal(ok(await staff.settle(view, "succeeded")).state, "succeeded");
  assert.equal((await audit(view)).body("correction").state, "succeeded");
  assert.deepEqual([loan.executions(), loan.applied], [1, []]);
});

test("O6: the resource stays locked until staff settle", async () => {
  const { loan, view, propose, accept, audit } = await inDoubt();
  assert.equal(ok(await accept(await propose())).reason, "resource_busy");
  assert.equal(ok(await staff.settle(view, "failed")).state, "failed");
  assert.equal((await audit(view)).body("correction").reason, "settled_by_staff");
  assert.equal(loan.executions(), 1);
  assert.equal(ok(await accept(await propose())).state, "succeeded");
});

test("R10: an approval after the relationship has expired executes nothing", async () => {
  const { loan, view } = await inReview({ limits: { duration_seconds: HOUR } });
  await edge.advance(HOUR);
  const { state, reason } = ok(await staff.decide(view, "approved"));
  assert.deepEqual([state, reason, loan.executions()], ["cancelled", "relationship_expired", 0]);
});

test("O2: nor does an approval after the capability has run out", async () => {
  const { loan, request, accept } = await delegate();
  loan.quote = { review_required: true };
  const view = ok(await accept(ok(await request(), 201)), 202);
  await edge.advance(30 * DAY);
  const { state, reason } = ok(await staff.decide(view, "approved"));
  assert.deepEqual([state, reason, loan.executions()], ["cancelled", "delegation_expired", 0]);
});
