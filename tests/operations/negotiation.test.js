import assert from "node:assert/strict";
import { test } from "node:test";
import { MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, request, tally } from "../support/http.js";
import { digestOf } from "./audit.js";
import { pause, unavailable } from "./library.js";
import { LATER, startOperations } from "./world.js";

const negotiation = { max_revisions: 3, proposal_ttl_seconds: 10 * MINUTE, max_accept_attempts: 2 };
const { edge, backend, link } = await startOperations({ config: { negotiation } });
const OTHER = { due: "2027-02-05" };

test("O4: a counter makes a new revision, and only that one can be accepted", async () => {
  const { loan, propose, counter, accept, audit } = await link();
  const first = await propose();
  const second = ok(await counter(first, OTHER, "She is away"));
  assert.partialDeepStrictEqual(second.proposal, {
    revision: 2,
    terms: OTHER,
    limits: {
      max_revisions: 3,
      revisions_left: 1,
      max_accept_attempts: 2,
      accept_attempts_left: 2,
    },
  });
  assert.partialDeepStrictEqual(loan.calls("quote")[1].data, {
    parameters: OTHER,
    counter: { terms: { due: LATER }, note: "She is away" },
  });

  assert.equal(refused(await accept(first), 409, "terms_changed").proposal.id, second.proposal.id);
  refused(await counter(first, OTHER), 409, "terms_changed");
  assert.equal(loan.executions(), 0);
  ok(await accept(second));
  refused(await accept(first), 409, "proposal_not_acceptable");
  refused(await counter(second, OTHER), 409, "proposal_not_acceptable");
  assert.deepEqual([loan.executions(), loan.due], [1, OTHER.due]);

  const { chain, body } = await audit(second);
  const countered = { base_revision: 1, proposed_terms: OTHER, note: "She is away" };
  assert.deepEqual(body("counter"), {
    base_revision: 1,
    counter_digest: digestOf(countered),
    from: "personal_agent",
  });
  assert.equal(body("terms").answers, chain[2].digest);
});

test("a counter that is refused or cannot be quoted leaves the revision on the table", async () => {
  const { loan, propose, counter, read } = await link();
  const view = await propose();
  const refusal = refused(await counter(view, { due: 7 }), 409, "counter_rejected");
  assert.deepEqual([refusal.reason, refusal.proposal], ["no_such_day", view.proposal]);
  loan.faults.quote = unavailable;
  refused(await counter(view, OTHER), 502, "backend_unavailable");
  assert.deepEqual(ok(await read(view)), view);
});

test("of concurrent counters one makes the next revision", async () => {
  const { propose, counter } = await link();
  const view = await propose();
  assert.deepEqual(tally(await atOnce(5, () => counter(view, OTHER))), {
    200: 1,
    "409 terms_changed": 4,
  });
});

test("terms that are accepted while a counter is being quoted stand", async () => {
  const { loan, propose, counter, accept, audit } = await link();
  const view = await propose();
  const resume = pause(loan, "quote");
  const countering = counter(view, OTHER);
  await eventually(() => loan.calls("quote").length === 2);
  ok(await accept(view));
  resume();
  refused(await countering, 409, "proposal_not_acceptable");
  assert.deepEqual([(await audit(view)).body("outcome").revision, loan.due], [1, LATER]);
});

test("past max_revisions the request fails", async () => {
  const { loan, propose, counter, accept, audit } = await link();
  const last = ok(await counter(ok(await counter(await propose(), OTHER)), OTHER));
  const { state, reason } = refused(await counter(last, OTHER), 409, "negotiation_limit_exceeded");
  assert.deepEqual([state, reason], ["failed", "negotiation_limit_exceeded"]);
  refused(await accept(last), 409, "proposal_not_acceptable");
  assert.equal((await audit(last)).kinds, "request terms counter terms counter terms outcome");
  assert.equal(loan.executions(), 0);
  assert.deepEqual(ok(await request(`${edge.origin}/.well-known/vxp.json`)).limits, negotiation);
});

test("past max_accept_attempts on a replaced revision the request fails", async () => {
  const { loan, propose, counter, accept, audit } = await link();
  const first = await propose();
  ok(await counter(first, OTHER));
  for (const left of [1, 0]) {
    const { proposal } = refused(await accept(first), 409, "terms_changed");
    assert.equal(proposal.limits.accept_attempts_left, left);
  }
  assert.equal(refused(await accept(first), 409, "attempt_limit_exceeded").state, "failed");
  assert.deepEqual([(await audit(first)).body("outcome").state, loan.executions()], ["failed", 0]);
});

test("O4: the company signs whether it is firm, and a condition is always read back", async () => {
  const { loan, propose, accept, audit } = await link();
  assert.deepEqual((await propose()).proposal.commitment, { mode: "firm", requires: [] });

  loan.quote = { requires: ["shelf"], read_back_terms: ["due"] };
  const view = await propose({ parameters: { due: LATER, shelf: "B2" } });
  const commitment = { mode: "conditional", requires: ["shelf"] };
  assert.deepEqual(view.proposal.commitment, commitment);
  assert.deepEqual(ok(await accept(view)).result.data, { due: LATER, shelf: "B2" });
  assert.deepEqual((await audit(view)).body("terms").commitment, commitment);
});

test("each revision lives proposal_ttl_seconds", async () => {
  const { loan, propose, counter, accept, audit } = await link();
  const [left, renewed] = await atOnce(2, () => propose());
  await edge.advance(6 * MINUTE);
  const second = ok(await counter(renewed, OTHER));
  await edge.advance(6 * MINUTE);

  assert.partialDeepStrictEqual(refused(await accept(left), 409, "proposal_expired"), {
    state: "expired",
    proposal: { state: "expired" },
    projections: { poppy: "expired", a2a: "TASK_STATE_CANCELED" },
  });
  refused(await counter(left, OTHER), 409, "proposal_expired");
  assert.equal((await audit(left)).body("outcome").state, "expired");
  assert.equal(ok(await accept(second)).state, "succeeded");
  assert.equal(loan.executions(), 1);
});

test("a proposal that nobody answers expires by itself, and the company hears of it", async () => {
  await edge.restart({ config: { negotiation: { proposal_ttl_seconds: 2 } } });
  const { outbox_id } = ok(await (await link()).send(), 201);
  assert.match(
    (await backend.next("operation.finished", { outbox_id })).reason,
    /proposal_expired/,
  );
});
