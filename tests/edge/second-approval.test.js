// A person who approves the same agent twice, and then stops it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR } from "../support/clock.js";
import { capabilityEntry } from "../support/agent.js";
import { requestBody } from "../support/company.js";
import { elementsHandler } from "../support/elements.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok, read, refused } from "../support/http.js";
import { NOTICE, QUESTION, loanOf } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, backend, company, agent, newAgent, approve, establish, outbox } = world;
const { newCustomer } = hostedCustomers(world);

const REPLACING = { decision: { replace: true } };
const stateOf = async ({ path }) => ok(await company.get(path)).state;
const sendTo = (customer, members) =>
  company.send(`/customers/${customer}`, requestBody(customer, members));

function elementsOf(customer) {
  const handle = elementsHandler(edge, () => customer);
  return async (path, body) => {
    const headers = { "content-type": "application/json" };
    const post = body && { method: "POST", headers, body: JSON.stringify(body) };
    return ok(await read(await handle(new Request(`https://library.example/vxp${path}`, post))));
  };
}

test("a new relationship ends the earlier one once it is redeemed, and the events say so", async () => {
  const first = await establish();
  const { customer, user } = first;
  const question = ok(await first.send(), 201);
  const { device } = await approve({ customer, user, actions: [NOTICE], ...REPLACING });
  assert.equal(await stateOf(first), "active");

  const [{ relationship_id }] = ok(await user.redeem(device)).relationships;
  refused(await sendTo(customer, { action: QUESTION }), 403, "relationship_revoked");
  assert.equal(
    ok(await sendTo(customer, { action: NOTICE }), 201).relationship_id,
    relationship_id,
  );
  assert.equal((await outbox(question)).question.state, "revoked");
  const ended = await backend.next("relationship.revoked", { relationship_id: first.id });
  assert.equal(ended.replaced_by, relationship_id);
  const created = await backend.next("relationship.created", { relationship_id });
  assert.deepEqual(created.replaces, [first.id]);
  assert.equal(ok(await user.call("GET", first.path)).replaced_by, relationship_id);
});

test("the day's charges carry over, also to a lower limit", async () => {
  const first = await establish({ limits: { max_per_day: 3 } });
  const { customer, user } = first;
  ok(await first.send(), 201);
  await edge.advance(10 * HOUR);
  ok(await first.send(), 201);
  const second = await establish({ customer, user, limits: { max_per_day: 1 }, ...REPLACING });
  const refusal = await second.send();
  refused(refusal, 429, "relationship_limit_exceeded");
  assert.equal(Math.round(refusal.headers.get("retry-after") / HOUR), 24);
  const third = await establish({ customer, user, limits: { max_per_day: 5 }, ...REPLACING });
  assert.equal(await third.remaining(), 3);
});

test("nothing else is replaced", async () => {
  const first = await establish();
  const { customer, user } = first;
  await establish({ customer, user });
  await establish({ customer, ...REPLACING });
  await establish({ customer, user: await (await newAgent()).user(user.sub), ...REPLACING });
  const decision = { replace: true, relationship: false };
  ok(await user.redeem((await approve({ customer, user, capability: true, decision })).device));
  assert.equal(await stateOf(first), "active");
});

test("the later approval stands, whichever the agent redeems last", async () => {
  const wide = await approve(REPLACING);
  const { customer, user } = wide;
  await edge.advance(1);
  const narrow = await establish({ customer, user, actions: [NOTICE], ...REPLACING });
  const [late] = ok(await user.redeem(wide.device)).relationships;
  assert.deepEqual([late.state, late.replaced_by], ["revoked", narrow.id]);
  assert.equal(await stateOf(narrow), "active");
});

test("the card says that the agent is connected, to that customer alone", async () => {
  const { customer } = await establish();
  const message = async (details, id = customer) =>
    ok(await company.view(ok(await agent.requestConsent(details)).user_code, id)).message;
  assert.match(await message(), /already connected.*may replace/);
  assert.doesNotMatch(await message(undefined, "another"), /already connected/);
  const onlyCapability = await message([capabilityEntry(loanOf(customer))]);
  assert.match(onlyCapability, /already connected/);
  assert.doesNotMatch(onlyCapability, /replace/);
});

test("the hosted page and the elements' handler replace", async () => {
  const [customer, visitor] = [newCustomer(), new Visitor()];
  const first = await establish({ customer: customer.id });
  const hosted = ok(await agent.requestConsent());
  assert.match(ok(await visitor.signIn(hosted.verification_uri_complete, customer)), /may replace/);
  ok(await visitor.submit({ decision: "approve", relationship: "on" }));
  const [second] = ok(await first.user.redeem(hosted)).relationships;
  assert.equal(await stateOf(first), "revoked");

  const [elements, device] = [elementsOf(customer.id), ok(await agent.requestConsent())];
  const { view_id } = await elements(`/consents/${device.user_code}`);
  await elements(`/consents/${device.user_code}`, { approved: true, relationship: true, view_id });
  ok(await first.user.redeem(device));
  assert.equal(await stateOf({ path: `/relationships/${second.relationship_id}` }), "revoked");
});

/** Two relationships and a waiting approval of one agent, and a relationship of another. */
async function approvedThrice(customer) {
  const held = [await establish({ customer }), await establish({ customer, capability: true })];
  const waiting = await approve({ customer, capability: true });
  const other = await establish({ customer, user: await (await newAgent()).user() });
  return { held, waiting, other };
}

test("one agent is one card, and each of its stops ends all that it names", async () => {
  const { id: customer } = newCustomer();
  const { held, waiting, other } = await approvedThrice(customer);
  for (const { send } of held) ok(await send(), 201);
  const elements = elementsOf(customer);
  const cardOf = ({ agents }) => agents.find(({ host }) => agent.url.endsWith(host));
  const before = await elements("/relationships");
  assert.equal(before.agents.length, 2);
  assert.equal(cardOf(before).messages.label, "2 messages sent");

  const [contact, connection] = cardOf(before).stops;
  const stopped = cardOf(await elements("/relationships", { [contact.field]: contact.id }));
  assert.deepEqual([stopped.status, stopped.stops.length], ["Contact off", 1]);
  for (const { send } of held) refused(await send(), 403, "relationship_revoked");
  const tokens = ok(await waiting.user.redeem(waiting.device));
  assert.deepEqual([tokens.relationships, tokens.authorization_details.length], [undefined, 1]);

  const ended = cardOf(await elements("/relationships", { [connection.field]: connection.id }));
  assert.deepEqual([ended.status, ended.stops], ["Disconnected", []]);
  for (const it of [...held, { ...waiting, tokens }]) {
    refused(await it.user.refresh(it.tokens), 400, "invalid_grant");
  }
  assert.equal(await stateOf(other), "active");
});

test("the hosted page stops the whole agent, even from a tab that shows an earlier approval", async () => {
  const [customer, visitor] = [newCustomer(), new Visitor()];
  const first = await establish({ customer: customer.id });
  ok(await visitor.signIn(`${edge.issuer}/relationships`, customer));
  const second = await establish({ customer: customer.id, user: first.user, ...REPLACING });
  const page = ok(await visitor.submit({ relationship_id: first.id }));
  assert.match(page, /will no longer contact/);
  assert.equal(page.match(/part="connection"/g).length, 1);
  assert.equal(await stateOf(second), "revoked");
});

test("without whole_agent, the company's API lists and revokes one approval at a time", async () => {
  const { id: customer } = newCustomer();
  const { held } = await approvedThrice(customer);
  assert.equal(ok(await company.get(`/customers/${customer}/overview`)).agents.length, 4);
  const revoke = (query) => company.delete(`/customers/${customer}${held[0].path}${query}`);
  refused(await revoke("?whole_agent=yes"), 400, "invalid_request", /whole_agent/);
  ok(await revoke(""));
  assert.equal(await stateOf(held[1]), "active");
});
