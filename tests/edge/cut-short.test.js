// A decision that its request has taken and its customer's object has not, and a lost token response.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { ok, refused } from "../support/http.js";
import { unique } from "../support/setup.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, establish } = await startWorld();

const list = async (customer, what) => ok(await company.get(`/customers/${customer}/${what}`));
const connected = await establish();

await edge.restart({ failingCalls: ["RecordDecision"] });
async function cutShort(members, customer = unique("customer")) {
  const [user, device] = [await agent.user(), ok(await agent.requestConsent())];
  ok(await company.decide(device.user_code, customer, members), 503);
  return { customer, redeem: () => user.redeem(device) };
}
const [erased, revoked, disconnected, polled, unpolled] = [
  await cutShort(),
  await cutShort(),
  await cutShort({}, connected.customer),
  await cutShort({ approved: false }),
  await cutShort({ approved: false }),
];
await edge.kill();
const objects = storedObjects(edge.stateFolder);
await edge.start();

test("an erasure is not undone, and the customer can come back by deciding anew", async () => {
  const { customer, redeem } = erased;
  ok(await company.delete(`/customers/${customer}`));
  refused(await redeem(), 400, "invalid_grant");
  assert.deepEqual((await list(customer, "export")).records, []);
  ok(await (await establish({ customer })).send(), 201);
});

test("revoking all is not undone, and the evidence is kept", async () => {
  const { customer, redeem } = revoked;
  ok(await company.delete(`/customers/${customer}/relationships`));
  refused(await redeem(), 400, "access_denied");
  assert.equal((await list(customer, "consents")).consents.length, 1);
  ok(await (await establish({ customer })).send(), 201);
});

test("disconnecting the agent is not undone", async () => {
  const { customer, decided } = connected;
  const path = `/customers/${customer}/delegations/${decided.delegation_id}?whole_agent=true`;
  ok(await company.delete(path));
  refused(await disconnected.redeem(), 400, "access_denied");
});

test("a denial is recorded by the agent's poll, or else by a timer", async () => {
  refused(await polled.redeem(), 400, "access_denied");
  assert.equal((await list(polled.customer, "consents")).consents[0]?.approved, false);
  await edge.advance(MINUTE);
  await wakeAll(edge, objects);
  await eventually(async () => (await list(unpolled.customer, "consents")).consents.length === 1, {
    timeout: 10_000,
  });
});

test("the same claimant can redeem again for as long as the code lives", async () => {
  const { user, device, id } = await establish();
  await edge.advance(9 * MINUTE);
  refused(await (await agent.user()).redeem(device), 400, "invalid_grant");
  assert.equal(ok(await user.redeem(device)).relationships[0].relationship_id, id);
  await edge.advance(4 * MINUTE);
  refused(await user.redeem(device), 400, "invalid_grant");
});
