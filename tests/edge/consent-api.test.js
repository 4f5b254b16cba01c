import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { DAY, HOUR } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { CAPABILITY, NOTICE, OTHER_QUESTION, QUESTION, loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, establish } = await startWorld();
const limits = { max_per_day: 7, duration_seconds: 14 * DAY };

async function pending() {
  const customer = unique("customer");
  const device = ok(
    await agent.requestConsent([relationshipEntry({ limits }), capabilityEntry(loanOf(customer))]),
  );
  return {
    customer,
    device,
    view: () => company.view(device.user_code, customer),
    decide: (members) => company.decide(device.user_code, customer, members),
  };
}

function describing(t, answer) {
  const usual = backend.on["resource.describe"];
  backend.on["resource.describe"] = answer;
  const restore = () => (backend.on["resource.describe"] = usual);
  t.after(restore);
  return restore;
}

test("R3: the view states the company, the actions, the limit and the validity in words", async () => {
  const { customer, device, view } = await pending();
  const shown = ok(await view());
  assert.equal(shown.status, "pending");
  const text = JSON.stringify(shown);
  for (const words of [
    /Alder Library/,
    /Juniper/,
    /want to keep a book/,
    /was recalled/,
    /\b7 /,
    /14 days|2 weeks/,
    /Extend a loan/,
    /Middlemarch/,
  ]) {
    assert.match(text, words);
  }
  assert.ok(!text.includes(device.device_code));
  assert.deepEqual(await backend.next("resource.describe", { customer_id: customer }), {
    customer_id: customer,
    capability: CAPABILITY,
    identifier: loanOf(customer),
    locale: "en",
  });
});

test("a user code is found in any case, with or without spaces and dashes", async () => {
  const { customer, device, view } = await pending();
  const { view_id } = ok(await view());
  const bare = device.user_code.replaceAll("-", "");
  for (const typed of [bare, device.user_code.toLowerCase(), ` ${[...bare].join(" ")} `]) {
    assert.equal(ok(await company.view(typed, customer)).view_id, view_id);
  }
});

test("an unknown user code is consent_not_found", async () => {
  for (const code of ["BBBB-BBBB", "?", "B".repeat(300)]) {
    refused(await company.view(code, unique("customer")), 404, "consent_not_found");
    refused(await company.decide(code, unique("customer")), 404, "consent_not_found");
  }
});

test("the person may allow less, and that is what is signed and kept", async () => {
  const relationship = { actions: [NOTICE], limits: { max_per_day: 1, duration_seconds: HOUR } };
  const { decided, granted, send } = await establish({ limits, decision: { relationship } });
  assert.partialDeepStrictEqual(decided, { approved: true, relationship });
  const { actions, limits: signed, iat, exp } = decodeJwt(granted.agreement);
  assert.deepEqual([actions, signed, exp - iat], [[NOTICE], { max_per_day: 1 }, HOUR]);
  refused(await send(), 403, "action_not_authorized");
  ok(await send({ action: NOTICE }), 201);
  refused(await send({ action: NOTICE }), 429, "relationship_limit_exceeded");
});

test("a decision that is wider or malformed is refused, and the request stays open", async () => {
  const { view, decide } = await pending();
  const cases = [
    [{ relationship: { actions: [QUESTION, OTHER_QUESTION] } }, /actions/],
    [{ relationship: { actions: [] } }, /actions/],
    [{ relationship: { limits: { max_per_day: 8 } } }, /max_per_day/],
    [{ relationship: { limits: { max_per_day: 0 } } }, /max_per_day/],
    [{ relationship: { limits: { duration_seconds: 14 * DAY + 1 } } }, /duration_seconds/],
    [{ relationship: { limits: [1, 60] } }, /limits/],
    [{ relationship: "yes" }, /relationship/],
    [{ relationship: undefined }, /relationship/],
    [{ approved: "true" }, /approved/],
    [{ approved: undefined }, /approved/],
    [{ evidence: undefined }, /evidence/],
    [{ evidence: { method: "" } }, /method/],
    [{ customer_id: "" }, /customer_id/],
    [{ surprise: 1 }, /surprise/],
  ];
  for (const [members, cause] of cases)
    refused(await decide(members), 400, "invalid_request", cause);
  assert.equal(ok(await view()).status, "pending");
  ok(await decide());
});

test("a relationship that the agent did not ask for cannot be granted", async () => {
  const customer = unique("customer");
  const device = ok(await agent.requestConsent([capabilityEntry(loanOf(customer))]));
  const relationship = { actions: [QUESTION] };
  refused(
    await company.decide(device.user_code, customer, { relationship }),
    400,
    "invalid_request",
    /relationship/,
  );
});

test("O1: what was shown, what was granted and how the person signed in are kept", async () => {
  const { customer, view, decide } = await pending();
  const { view_id } = ok(await view());
  const evidence = { method: "passkey", session: "s-1" };
  const { delegation_id } = ok(await decide({ view_id, evidence, relationship: false }));
  const { consents } = ok(await company.get(`/customers/${customer}/consents`));
  assert.partialDeepStrictEqual(consents, [
    {
      client_id: agent.clientId,
      delegation_id,
      evidence,
      shown: { view_id },
      asked: { relationship: { limits } },
      granted: { relationship: null },
    },
  ]);
});

test("a request takes one decision", async () => {
  const { view, decide, device } = await pending();
  ok(await decide({ approved: false, relationship: false }));
  refused(await decide(), 409, "already_decided");
  assert.equal(ok(await view()).status, "decided");
  refused(await (await agent.user()).redeem(device), 400, "access_denied");
});

test("invariant 4: of concurrent decisions, one counts, and the relationship is that customer's", async () => {
  const device = ok(await agent.requestConsent());
  const customers = Array.from({ length: 10 }, () => unique("customer"));
  const answers = await atOnce(10, (index) => company.decide(device.user_code, customers[index]));
  assert.deepEqual(tally(answers), { 200: 1, "409 already_decided": 9 });

  const [{ relationship_id }] = ok(await (await agent.user()).redeem(device)).relationships;
  const winner = customers[answers.findIndex(({ status }) => status === 200)];
  assert.equal(ok(await company.get(`/relationships/${relationship_id}`)).customer_id, winner);
});

test("a decision on a view that has changed is refused", async (t) => {
  const { view, decide } = await pending();
  const { view_id } = ok(await view());
  describing(t, () => ({ description: "Emma, due on Monday" }));
  refused(await decide({ view_id }), 409, "view_changed");
  ok(await decide({ view_id: ok(await view()).view_id }));
});

test("a backend that does not describe the resource is 502, and nothing is decided", async (t) => {
  const { view, decide } = await pending();
  const restore = describing(t, () => new Response(null, { status: 500 }));
  refused(await view(), 502, "backend_unavailable");
  refused(await decide(), 502, "backend_unavailable");
  restore();
  ok(await decide());
});

test("after ten minutes a request is shown as expired and cannot be decided", async () => {
  const { view, decide } = await pending();
  await edge.advance(601);
  assert.equal(ok(await view()).status, "expired");
  refused(await decide(), 410, "consent_expired");
});
