// The configuration changes while requests wait and relationships are in force.

import assert from "node:assert/strict";
import { test } from "node:test";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { DAY, now } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { askToExtend } from "../support/history.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, OTHER_QUESTION, QUESTION, loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, approve, establish } = await startWorld();

const wide = {
  actions: [QUESTION, OTHER_QUESTION],
  limits: { max_per_day: 20, duration_seconds: 60 * DAY },
};
const customer = unique("customer");
const details = [relationshipEntry(wide), capabilityEntry(loanOf(customer))];
const pending = ok(await agent.requestConsent(details));
const shownBefore = ok(await company.view(pending.user_code, customer));
const emptied = ok(await agent.requestConsent([relationshipEntry({ actions: [OTHER_QUESTION] })]));
const approved = await approve({ ...wide, capability: true });
const approvedNotice = await approve();
const inForce = await establish();

const [question, , notice] = edge.config.actions;
await edge.restart({
  config: {
    actions: [question, { ...notice, kind: "question", options: question.options }],
    capabilities: [],
    ceilings: { max_per_day: 2, duration_seconds: DAY },
  },
});

function assertNarrowed({ relationships: [granted], authorization_details }) {
  assert.deepEqual([granted.actions, granted.limits], [[QUESTION], { max_per_day: 2 }]);
  assert.ok(Date.parse(granted.expires_at) / 1000 <= now() + DAY);
  const limits = { max_per_day: 2, duration_seconds: DAY };
  assert.deepEqual(authorization_details, [relationshipEntry({ actions: [QUESTION], limits })]);
}

test("a pending request shows and grants only what is published now", async () => {
  const stale = { view_id: shownBefore.view_id, relationship: wide };
  refused(await company.decide(pending.user_code, customer, stale), 409, "view_changed");
  const { prompt } = ok(await company.view(pending.user_code, customer));
  assert.deepEqual([prompt.capabilities, prompt.relationship.actions.options.length], [null, 1]);
  ok(await company.decide(pending.user_code, customer));
  assertNarrowed(ok(await (await agent.user()).redeem(pending)));
});

test("so does an approval that waits for the agent", async () => {
  assertNarrowed(ok(await approved.user.redeem(approved.device)));
});

test("a request of which nothing is published any more has expired", async () => {
  refused(await company.decide(emptied.user_code, customer), 410, "consent_expired");
  refused(await (await agent.user()).redeem(emptied), 400, "expired_token");
});

test("an allowed notice that became a question is not sent until it is approved anew", async () => {
  refused(await inForce.send({ action: NOTICE }), 403, "action_not_authorized", /notice/);
  assert.equal(await inForce.remaining(), 3);
  const { agents } = ok(await company.get(`/customers/${inForce.customer}/overview`));
  assert.equal(agents[0].terms[0].lines.length, 1);

  ok(await approvedNotice.user.redeem(approvedNotice.device));
  const body = requestBody(approvedNotice.customer, { action: NOTICE });
  const send = () => company.send(`/customers/${approvedNotice.customer}`, body);
  refused(await send(), 403, "action_not_authorized");
  await establish({ customer: approvedNotice.customer });
  assert.equal(ok(await send(), 201).question.state, "open");
});

test("a capability that was allowed for reading does not come to write", async () => {
  const [capability] = edge.config.capabilities;
  await edge.restart({ config: { capabilities: [{ ...capability, effect: "read" }] } });
  const link = await establish({ capability: true });
  await edge.restart();
  assert.equal(ok(await askToExtend(link), 202).state, "authorization_required");
});
