import assert from "node:assert/strict";
import { test } from "node:test";
import { capabilityEntry, newKey, relationshipEntry } from "../support/agent.js";
import { DAY, MINUTE } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, newAgent, approve, establish } = await startWorld();

const relationshipsOf = async (customer) =>
  ok(await company.get(`/customers/${customer}/relationships`)).relationships;
const pending = async (details) => ({
  user: await agent.user(),
  device: ok(await agent.requestConsent(details)),
});

test("RFC 8628 §3.2: the response has a code and a link on the issuer's origin", async () => {
  const answer = await agent.requestConsent();
  const device = ok(answer);
  assert.partialDeepStrictEqual(device, { expires_in: 600, interval: 5 });
  assert.equal(new URL(device.verification_uri).origin, edge.origin);
  assert.ok(device.verification_uri_complete.startsWith(device.verification_uri));
  assert.ok(device.verification_uri_complete.includes(device.user_code));
  assert.ok(!device.verification_uri_complete.includes(device.device_code));
  assert.equal(answer.headers.get("cache-control"), "no-store");
});

test("polling every 4.5 s has no penalty, and polling at once gets slow_down", async () => {
  const { user, device } = await pending();
  for (let poll = 0; poll < 8; poll++) {
    await edge.advance(4.5);
    refused(await user.redeem(device), 400, "authorization_pending");
  }
  assert.ok(tally(await atOnce(4, () => user.redeem(device)))["400 slow_down"] > 0);

  ok(await company.decide(device.user_code, unique("customer")));
  await edge.advance(30);
  assert.equal(ok(await user.redeem(device)).relationships.length, 1);
});

test("a denial is access_denied, and so is approving nothing", async () => {
  for (const decision of [{ approved: false, relationship: false }, { relationship: false }]) {
    const { user, device, customer, decided } = await approve({ decision });
    assert.equal(decided.approved, false);
    refused(await user.redeem(device), 400, "access_denied");
    assert.deepEqual(await relationshipsOf(customer), []);
  }
});

test("a code that is not decided in 600 s is expired_token", async () => {
  const { user, device } = await pending();
  await edge.advance(601);
  refused(await user.redeem(device), 400, "expired_token");
});

test("an approval that is never redeemed makes no relationship", async () => {
  const { user, device, customer } = await approve();
  assert.deepEqual(await relationshipsOf(customer), []);
  await edge.advance(30 * MINUTE);
  refused(await user.redeem(device), 400, "expired_token");
  assert.deepEqual(await relationshipsOf(customer), []);
});

test("R3: without the relationship, the rest of the consent is still granted", async () => {
  const { user, device, customer } = await approve({
    capability: true,
    decision: { relationship: false },
  });
  const tokens = ok(await user.redeem(device));
  assert.deepEqual(tokens.authorization_details, [capabilityEntry(loanOf(customer))]);
  assert.equal(tokens.relationships, undefined);
  assert.deepEqual(await relationshipsOf(customer), []);
});

test("RFC 9396 §7: authorization_details in the response holds all that is granted", async () => {
  const { user, tokens, customer, path } = await establish({ capability: true });
  assert.partialDeepStrictEqual(tokens, { token_type: "DPoP", expires_in: 3600 });
  const capability = capabilityEntry(loanOf(customer));
  const limits = { max_per_day: 3, duration_seconds: 30 * DAY };
  assert.deepEqual(tokens.authorization_details, [capability, relationshipEntry({ limits })]);
  ok(await company.delete(path));
  assert.deepEqual(ok(await user.refresh(tokens)).authorization_details, [capability]);
});

test("O2: a capability over someone else's resource is refused to both sides", async () => {
  const { user, device } = await pending([
    relationshipEntry(),
    capabilityEntry(loanOf("someone-else")),
  ]);
  const customer = unique("customer");
  assert.equal(ok(await company.view(device.user_code, customer)).status, "wrong_account");
  refused(await company.decide(device.user_code, customer), 400, "invalid_authorization_details");
  refused(await user.redeem(device), 400, "invalid_authorization_details");
  assert.deepEqual(await relationshipsOf(customer), []);
});

test("only the agent that asked can redeem, and a refused try spends nothing", async () => {
  const { user, device } = await approve();
  const stranger = await (await newAgent()).user(user.sub);
  refused(await stranger.redeem(device), 400, "invalid_grant");
  refused(await user.redeem({ device_code: device.user_code }), 400, "invalid_grant");
  refused(await user.redeem(device, { headers: { dpop: null } }), 400, "invalid_dpop_proof");
  refused(await user.redeem(device, { form: { assertion: "a.b.c" } }), 400, "invalid_grant");
  assert.equal(ok(await user.redeem(device)).relationships.length, 1);
});

test("the same claimant redeems again and gets the same relationship", async () => {
  const { user, device, customer, granted, tokens, path } = await establish();
  await edge.advance(30);
  const again = ok(await user.redeem(device));
  assert.deepEqual(again.relationships, [
    { ...granted, agreement: again.relationships[0].agreement },
  ]);
  ok(await user.call("GET", path));
  ok(await user.refresh(tokens));
  ok(await user.refresh(again));
  assert.equal((await relationshipsOf(customer)).length, 1);

  await edge.advance(12 * MINUTE);
  refused(await user.redeem(device), 400, "invalid_grant");
});

test("invariant 4: another sub or another DPoP key cannot redeem a used code", async () => {
  const { user, device } = await establish();
  const otherSub = Object.assign(await agent.user(), { key: user.key });
  refused(await otherSub.redeem(device), 400, "invalid_grant");
  user.key = await newKey();
  refused(await user.redeem(device), 400, "invalid_grant");
});

test("invariant 4: of concurrent claimants, one gets the one relationship", async () => {
  const { device, customer } = await approve();
  const users = await atOnce(12, () => agent.user());
  const answers = await Promise.all(users.map((user) => user.redeem(device)));
  assert.deepEqual(tally(answers), { 200: 1, "400 invalid_grant": 11 });
  assert.equal((await relationshipsOf(customer)).length, 1);
});

test("invariant 4: one claimant's concurrent redemptions make one relationship and one event", async () => {
  const { user, device, customer } = await approve();
  const answers = await atOnce(12, () => user.redeem(device));
  const ids = new Set(answers.map((answer) => ok(answer).relationships[0].relationship_id));
  assert.deepEqual(
    [...ids],
    (await relationshipsOf(customer)).map((it) => it.relationship_id),
  );
  await backend.next("relationship.created", { customer_id: customer });
  assert.equal(
    new Set(backend.received("relationship.created", { customer_id: customer }).map(({ id }) => id))
      .size,
    1,
  );
});

test("validity starts when the code is redeemed", async () => {
  const { user, device } = await approve({ limits: { duration_seconds: 120 } });
  await edge.advance(5 * MINUTE);
  const before = Date.now();
  const [{ state, expires_at }] = ok(await user.redeem(device)).relationships;
  assert.equal(state, "active");
  assert.ok(Date.parse(expires_at) >= before + 119_000);
});

test("invariant 3: revoking ends an approval that the agent has yet to redeem", async () => {
  const paths = [
    ({ customer }) => `/customers/${customer}/relationships`,
    ({ decided }) => `/delegations/${decided.delegation_id}`,
  ];
  for (const path of paths) {
    const approval = await approve();
    ok(await company.delete(path(approval)));
    const answer = await approval.user.redeem(approval.device);
    assert.match(`${answer.status} ${answer.body.error}`, /^400 (access_denied|invalid_grant)$/);
    assert.deepEqual(await relationshipsOf(approval.customer), []);
  }
});
