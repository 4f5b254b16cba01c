// The configuration changes while operations are open.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, refused } from "../support/http.js";
import { auditChain } from "./audit.js";
import { LATER, startOperations } from "./world.js";

const { edge, delegate, link, staff } = await startOperations();
const usual = edge.config;
const deploy = (config) => edge.restart({ config });

test("what was offered under a capability that is gone is cancelled, never executed", async (t) => {
  const [agent, company, reviewed] = [await delegate(), await link(), await link()];
  const [asked, proposed] = [ok(await agent.request(), 201), await company.propose()];
  reviewed.loan.quote = { review_required: true };
  const waiting = ok(await reviewed.accept(await reviewed.propose()), 202);
  t.after(() => deploy());
  await deploy({ actions: usual.actions.slice(1), capabilities: usual.capabilities.slice(1) });

  const views = [
    refused(await agent.accept(asked), 409, "proposal_not_acceptable"),
    refused(await company.counter(proposed, { due: LATER }), 409, "proposal_not_acceptable"),
    ok(await staff.decide(waiting, "approved")),
  ];
  for (const [at, { loan, audit }] of [agent, company, reviewed].entries()) {
    assert.partialDeepStrictEqual(views[at], { state: "cancelled", reason: "capability_removed" });
    assert.equal(loan.executions(), 0);
    await audit(views[at]);
  }
});

test("a proof first read under another issuer holds for the one that it was made under", async () => {
  const { user, request, accept } = await delegate();
  const view = ok(await accept(ok(await request(), 201)));
  await deploy({ issuer: `${usual.issuer}/moved` });
  const headers = { authorization: `Bearer ${edge.secrets.VXP_API_KEYS}` };
  const url = `${usual.issuer}/moved/company/v1/operations/${view.operation_id}/proof`;
  const proof = await (await fetch(url, { headers })).json();
  await deploy();
  await auditChain(user, proof, view);
});
