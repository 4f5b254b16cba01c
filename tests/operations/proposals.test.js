// The company proposes, and the agent accepts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { CAPABILITY, NOTICE, loanOf } from "../support/setup.js";
import { termsDigest } from "./audit.js";
import { DUE, pause, unavailable } from "./library.js";
import { LATER, PROPOSAL, startOperations } from "./world.js";

const { edge, backend, company, agent, newAgent, outbox, visit, delegate, link, staff } =
  await startOperations();

test("R8: a proposal delivers the quoted terms, and executes nothing", async () => {
  const { user, customer, loan, send, read, remaining } = await link();
  loan.quote = { user_approval_required: false };
  const record = ok(await send({ summary: "The quote's summary replaces this" }), 201);
  const view = ok(await read(record.content));

  assert.deepEqual([record.delivery, record.http], ["entregado", 202]);
  assert.deepEqual(record.content, {
    request_id: view.request_id,
    request_url: `${edge.endpoint}/requests/${view.request_id}`,
    proposal_id: view.proposal.id,
    operation_id: view.operation_id,
    summary: `Keep Middlemarch until ${LATER}`,
    locale: "en",
    title: PROPOSAL,
    terms_digest: termsDigest(edge.issuer, view),
  });
  const message = await agent.verify(user.messages[0].jws, "vxp-company-request+jwt");
  assert.deepEqual([message.action, message.content], [PROPOSAL, record.content]);
  assert.partialDeepStrictEqual(view, {
    operation: CAPABILITY,
    target: { loan_ref: loan.identifier },
    state: "proposed",
    projections: { poppy: "proposed", a2a: "TASK_STATE_INPUT_REQUIRED" },
    proposal: { revision: 1, terms: { due: LATER }, user_approval_required: true },
  });
  assert.deepEqual(loan.calls("quote")[0].data, {
    customer_id: customer,
    capability: CAPABILITY,
    identifier: loan.identifier,
    initiator: "company",
    locale: "en",
    parameters: { due: LATER },
  });
  assert.deepEqual([loan.executions(), loan.due, await remaining()], [0, DUE, 19]);
});

test("R8: the relationship's own token accepts, with no capability, and the change is made once", async () => {
  const { customer, tokens, loan, send, read, accept, states, audit } = await link();
  assert.deepEqual(
    tokens.authorization_details.map(({ identifier }) => identifier),
    ["relationship"],
  );
  const { outbox_id, content } = ok(await send({ metadata: { desk: 4 } }), 201);
  const view = ok(await read(content));

  const done = ok(await accept(view));
  assert.partialDeepStrictEqual(done, {
    state: "succeeded",
    projections: { poppy: "succeeded", a2a: "TASK_STATE_COMPLETED" },
    proposal: { state: "accepted" },
    effects: [{ applied: true }],
    result: { summary: content.summary, data: { due: LATER } },
  });
  assert.deepEqual(ok(await accept(view)), done);
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
  assert.deepEqual(await states(view), [
    "received",
    "proposed",
    "accepted",
    "executing",
    "succeeded",
  ]);
  assert.equal(
    (await audit(view)).kinds,
    "request terms user_approval execution read_back outcome",
  );

  const event = await backend.next("operation.finished", { outbox_id });
  assert.deepEqual(event, ok(await staff.read(view)));
  assert.partialDeepStrictEqual(event, { ...done, customer_id: customer, metadata: { desk: 4 } });
});

test("R6: a proposal that is refused never reaches the backend", async () => {
  const { loan, path, send } = await link({ limits: { max_per_day: 1 } });
  refused(
    await send({ target: { id: loan.identifier, customer_id: "other" } }),
    404,
    "target_not_found",
  );
  const notice = { action: NOTICE, summary: "Recalled", parameters: undefined };
  refused(await send(notice), 403, "action_not_authorized");
  ok(await send(), 201);
  refused(await send(), 429, "relationship_limit_exceeded");
  ok(await company.delete(path));
  refused(await send(), 403, "relationship_revoked");
  assert.equal(loan.calls("quote").length, 1);
});

test("R6 again: a revocation during the quote leaves no proposal", async () => {
  const { user, customer, loan, path, send } = await link();
  const resume = pause(loan, "quote");
  const sending = send();
  await eventually(() => loan.calls("quote").length);
  ok(await company.delete(path));
  resume();
  refused(await sending, 403, "relationship_revoked");
  assert.deepEqual(ok(await company.get(`/customers/${customer}/operations`)).operations, []);
  assert.deepEqual(user.messages, []);
});

test("R6 again: eight proposals quoted at once against a limit of two give two", async () => {
  const { user, loan, send } = await link({ limits: { max_per_day: 2 } });
  const resume = pause(loan, "quote");
  const sending = atOnce(8, () => send());
  await eventually(() => loan.calls("quote").length >= 3);
  resume();
  assert.deepEqual(tally(await sending), { 201: 2, "429 relationship_limit_exceeded": 6 });
  assert.equal(user.messages.length, 2);
});

test("a quote that is refused or fails charges nothing and leaves its key free", async () => {
  const { user, customer, loan, send, remaining } = await link();
  const key = { "idempotency-key": "once" };
  const refusal = refused(await send({ parameters: {} }, key), 422, "quote_unavailable");
  assert.equal(refusal.reason, "no_such_day");
  const target = { id: loanOf("nobody"), customer_id: customer };
  refused(await send({ target }, key), 404, "target_not_found");
  loan.faults.quote = unavailable;
  refused(await send({}, key), 502, "backend_unavailable", /503/);
  assert.deepEqual([await remaining(), user.messages], [20, []]);

  loan.faults = {};
  assert.deepEqual(tally(await atOnce(4, () => send({}, key))), { 200: 3, 201: 1 });
  assert.equal(await remaining(), 19);
});

const REVOCATIONS = {
  "the company revokes the relationship": ({ path }) => company.delete(path),
  "the person revokes it": ({ customer, path }) => company.delete(`/customers/${customer}${path}`),
  "the agent revokes it": ({ user, path }) => user.call("DELETE", path),
  "the delegation is revoked": ({ delegation_id }) =>
    company.delete(`/delegations/${delegation_id}`),
};

for (const [meanwhile, revoke] of Object.entries(REVOCATIONS)) {
  test(`R9: when ${meanwhile} between proposal and accept, nothing is executed`, async () => {
    const linked = await link();
    const { loan, propose, accept, counter, read, audit } = linked;
    const view = await propose();
    ok(await revoke(linked));

    refused(await accept(view), 403, "relationship_revoked");
    refused(await counter(view, { due: "2027-02-01" }), 403, "relationship_revoked");
    const { state, reason } = ok(await read(view));
    assert.deepEqual([state, reason], ["cancelled", "relationship_revoked"]);
    assert.equal((await audit(view)).kinds, "request terms outcome");
    assert.deepEqual([loan.executions(), loan.due], [0, DUE]);
  });
}

test("accepting takes a live delegation of that customer, and any will do", async () => {
  const { user, customer, loan, propose, accept, read } = await link();
  const view = await propose();

  ok(await user.session());
  const refusal = refused(await accept(view), 403, "authorization_required");
  assert.equal(refusal.resource, edge.endpoint);
  refused(await read(view), 403, "sign_in_required");

  await delegate({ user });
  refused(await accept(view), 404, "proposal_not_found");

  const { delegation_id } = await delegate({ user, customer });
  ok(await company.delete(`/delegations/${delegation_id}`));
  refused(await accept(view), 403, "authorization_required");
  refused(await read(view), 403, "sign_in_required");
  assert.equal(loan.executions(), 0);

  await delegate({ user, customer });
  assert.equal(ok(await accept(view)).state, "succeeded");
});

test("R8: a standing permission does not accept the company's proposal", async () => {
  const { loan, propose, accept } = await link();
  const view = await propose();
  const refusal = await accept(view, "standing_permission");
  assert.equal(refused(refusal, 403, "user_approval_required", /person/).state, "proposed");
  assert.equal(loan.executions(), 0);
});

test("O1, O3: to another sub or agent, even of the same customer, a request does not exist", async () => {
  const owner = await link();
  const { customer, loan } = owner;
  await owner.allow();
  const views = [await owner.propose(), ok(await owner.request(), 201)];
  const namesake = await (await newAgent()).user(owner.user.sub);
  const others = [
    await visit(),
    await delegate({ customer }),
    await delegate({ customer, user: namesake }),
  ];

  for (const { read, cancel, accept, counter } of others) {
    for (const view of views) {
      for (const path of ["", "/events", "/proof"]) {
        refused(await read(view, path), 404, "request_not_found");
      }
      refused(await cancel(view), 404, "request_not_found");
      refused(await accept(view), 404, "proposal_not_found");
      refused(await counter(view, { due: LATER }), 404, "proposal_not_found");
    }
  }
  for (const view of views) assert.deepEqual(ok(await owner.read(view)), view);
  assert.equal(loan.executions(), 0);
});

test("the company withdraws a proposal until it is accepted", async () => {
  const { loan, send, read, accept } = await link();
  const [withdrawn, taken] = [ok(await send(), 201), ok(await send(), 201)];
  ok(await company.cancel(withdrawn));
  const view = ok(await read(withdrawn.content));
  assert.equal(
    refused(await accept(view), 409, "proposal_not_acceptable").reason,
    "cancelled_by_company",
  );

  ok(await accept(ok(await read(taken.content))));
  refused(await company.cancel(taken), 409, "already_answered");
  assert.equal(loan.executions(), 1);
});

test("a proposal that the inbox refuses is cancelled", async () => {
  const { user, propose } = await link();
  user.inbox = () => Response.json({ error: "wrong_subject" }, { status: 403 });
  assert.partialDeepStrictEqual(await propose(), { state: "cancelled", reason: "undeliverable" });
});

test("an accept before the acknowledgement counts as delivery", async () => {
  const { user, loan, send, read, accept } = await link();
  user.inbox = async ({ claims }) => {
    await accept(ok(await read(claims.content)));
    return unavailable();
  };
  const record = ok(await send(), 201);
  assert.equal((await outbox(record)).delivery, "entregado");
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
});

test("R10: a proposal ends with its relationship", async () => {
  const { user, tokens, loan, propose, accept, read } = await link({
    limits: { duration_seconds: HOUR },
  });
  await edge.advance(55 * MINUTE);
  ok(await user.refresh(tokens));
  const view = await propose();
  assert.equal(view.proposal.expires_at, tokens.relationships[0].expires_at);
  await edge.advance(6 * MINUTE);
  refused(await accept(view), 403, "relationship_expired");
  assert.deepEqual([ok(await read(view)).state, loan.executions()], ["expired", 0]);
});
