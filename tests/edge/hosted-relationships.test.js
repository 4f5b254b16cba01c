// The hosted page for reviewing and revoking, over plain HTTP.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok, request } from "../support/http.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, company, establish } = world;
const { ask, newCustomer } = hostedCustomers(world);
const PAGE = `${edge.issuer}/relationships`;

async function signedIn() {
  const [customer, visitor] = [newCustomer(), new Visitor()];
  const relationship = await establish({ customer: customer.id });
  const page = await visitor.signIn(PAGE, customer);
  const state = async () => ok(await company.get(relationship.path)).state;
  return { ...relationship, customer, visitor, page, state };
}

test("it shows the agents after a code that says what it is for, unframed and uncached", async () => {
  const { customer, page } = await signedIn();
  assert.match(ok(page), /Juniper/);
  assert.match(customer.sent()[0].data.message, /code to see your connected agents/);
  assert.match(page.headers.get("content-security-policy"), /frame-ancestors 'none'/);
  assert.equal(page.headers.get("cache-control"), "no-store");
  assert.doesNotMatch(ok(await new Visitor().open(PAGE)), /Juniper/);
});

test("one customer's codes do not count against another's", async () => {
  for (let count = 0; count < 7; count++) {
    assert.match(ok(await new Visitor().signIn(PAGE, newCustomer())), /No agent is connected/);
  }
});

test("only the person's own post, about their own agent, revokes", async () => {
  const [{ visitor, id, state }, other] = [await signedIn(), await signedIn()];
  ok(await visitor.submit({ relationship_id: id }, { "sec-fetch-site": "cross-site" }), 403);
  ok(await visitor.submit({ relationship_id: id, csrf: null }), 403);
  ok(await visitor.submit({ relationship_id: other.id }), 404);
  ok(await visitor.submit({ delegation_id: other.decided.delegation_id }), 404);
  ok(await visitor.open(`${PAGE}?relationship_id=${id}`));
  assert.deepEqual([await state(), await other.state()], ["active", "active"]);
  assert.match(ok(await visitor.submit({ relationship_id: id })), /will no longer contact/);
  assert.equal(await state(), "revoked");
});

test("signing out ends the sign-in", async () => {
  const { visitor, id, state } = await signedIn();
  assert.match(ok(await visitor.submit({ sign_out: "" })), /Confirm that it is you/);
  assert.match(ok(await visitor.submit({ relationship_id: id }), 403), /Your sign-in has ended/);
  assert.equal(await state(), "active");
});

test("the consent screen leads here, and the two sign-ins stay apart", async () => {
  const { customer, link } = await ask();
  const visitor = new Visitor();
  const [, url] = ok(await visitor.signIn(link, customer)).match(/part="link" href="([^"]+)"/);
  assert.equal(url, `${PAGE}?locale=en`);
  assert.match(ok(await visitor.open(url)), /Confirm that it is you/);
  ok(await visitor.submit({ contact: customer.phone }));
  assert.match(ok(await visitor.open(link)), /Middlemarch/);
});

test("a sign-in ends after ten minutes", async () => {
  const { visitor } = await signedIn();
  await edge.advance(601);
  assert.match(ok(await visitor.open(PAGE)), /Confirm that it is you/);
});

test("with relationships_url, the page and the consent screen lead there", async () => {
  const relationships_url = "https://library.example/account/agents";
  await edge.restart({ config: { relationships_url } });
  const answer = await request(PAGE);
  assert.deepEqual([answer.status, answer.headers.get("location")], [303, relationships_url]);
  const { device, customer } = await ask();
  const { prompt } = ok(await company.view(device.user_code, customer.id));
  assert.equal(prompt.relationship.stop_url, relationships_url);
});
