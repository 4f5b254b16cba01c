// What an agent may spend, and how much it may have open.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { CAPABILITY } from "../support/setup.js";
import { LATER, startOperations } from "./world.js";

const { edge, company, delegate, link } = await startOperations();
const entry = { limits: { max_total_clp: 100 } };
const costing = (total) => ({ parameters: { due: LATER, total } });

test("O2: under a cap, a total that is not plainly an integer is refused", async () => {
  const { request, counter } = await delegate({ entry });
  refused(await request(costing("12.990"), "key"), 502, "backend_unavailable", /terms\.total/);
  const view = ok(await request(costing("12"), "key"), 201);
  const countered = await counter(view, costing("12.990").parameters);
  refused(countered, 502, "backend_unavailable", /terms\.total/);
  ok(await (await delegate()).request(costing("12.990")), 201);
});

test("O2: under a cap, terms with no total need the person, and are logged", async () => {
  const { loan, request, accept, audit } = await delegate({ entry });
  loan.quote = { user_approval_required: false };
  const view = ok(await request(), 201);
  assert.equal(view.proposal.user_approval_required, true);
  await edge.logged("terms_without_total", CAPABILITY, '"step":"quote"');
  refused(await accept(view, "standing_permission"), 403, "user_approval_required");
  await audit(ok(await accept(view)));
  await edge.logged("terms_without_total", CAPABILITY, '"step":"accept"');
});

test("an agent has 100 requests open at most, and takes none of the company's room", async () => {
  const { customer, loan, allow, request, cancel, propose } = await link();
  await allow();
  const answers = await atOnce(101, (at) => request({}, `key-${at}`));
  assert.deepEqual(tally(answers), { 201: 100, "429 rate_limited": 1 });
  const quotes = loan.calls("quote").length;
  refused(await request(), 429, "rate_limited", /100 open/);
  assert.equal(loan.calls("quote").length, quotes);

  const first = answers.findIndex(({ status }) => status === 201);
  ok(await request({}, `key-${first}`));
  await propose();
  ok(await cancel(answers[first].body));
  ok(await request(), 201);
  ok(await company.delete(`/customers/${customer}`));
});

test("O2: what was spent is exported, and still counts once total_term is renamed", async () => {
  const { customer, delegation_id, loan, request, accept } = await delegate({ entry });
  ok(await accept(ok(await request(costing(60)), 201)));
  const capabilities = edge.config.capabilities.map((it) => ({ ...it, total_term: "fee" }));
  await edge.restart({ config: { capabilities } });
  ok(await request({ parameters: { due: LATER, fee: 41 } }), 202);
  ok(await request({ parameters: { due: LATER, fee: 40 } }), 201);

  const { records } = ok(await company.get(`/customers/${customer}/export`));
  assert.deepEqual(records.find(({ type }) => type === "spending").data, {
    delegation_id,
    spent: [{ capability: CAPABILITY, identifier: loan.identifier, total_clp: 60 }],
  });
});
