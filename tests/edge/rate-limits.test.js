import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { newKey } from "../support/agent.js";
import { MINUTE } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { startWorld } from "../support/world.js";

const rate_limits = {
  oauth_calls_per_visitor: 12,
  document_fetches_per_visitor: 4,
  device_requests_per_client: 5,
  code_misses_per_customer: 3,
};
const { edge, company, agent, newAgent, establish } = await startWorld({ config: { rate_limits } });
const user = await agent.user();

// The addresses are only header values, from the ranges kept for documentation.
const from = (address) => ({ headers: { "cf-connecting-ip": address } });

beforeEach(() => edge.newWindow());

function limited(answer) {
  refused(answer, 429, "rate_limited");
  const wait = Number(answer.headers.get("retry-after"));
  assert.ok(wait >= 1 && wait <= 10 * MINUTE, `Retry-After: ${wait}`);
}

test("a new agent's OAuth calls are limited per visitor, until the window passes", async () => {
  ok(await user.session(from("192.0.2.2")));
  const answers = await atOnce(20, () => user.session(from("192.0.2.1")));
  assert.deepEqual(tally(answers), { 200: 12, "429 rate_limited": 8 });
  limited(await agent.requestConsent(undefined, from("192.0.2.1")));
  ok(await user.session(from("192.0.2.2")));
  await edge.newWindow();
  ok(await user.session(from("192.0.2.1")));
});

test("an IPv6 visitor is its /64", async () => {
  for (let host = 1; host <= 12; host++) ok(await user.session(from(`2001:db8:0:1::${host}`)));
  limited(await user.session(from("2001:db8:0:1:ffff::1")));
  ok(await user.session(from("2001:db8:0:2::1")));
});

test("each zone on Workers is a visitor, and nobody else can claim to be one", async () => {
  const WORKERS = "2a06:98c0:3600::103";
  const call = (address, zone) =>
    user.session({ headers: { "cf-connecting-ip": address, "cf-worker": zone } });
  const counts = { 200: 12, "429 rate_limited": 1 };
  assert.deepEqual(tally(await atOnce(13, () => call(WORKERS, "one.example"))), counts);
  ok(await call(WORKERS, "other.example"));
  assert.deepEqual(tally(await atOnce(13, (n) => call("192.0.2.6", `${n}.example`))), counts);
});

test("an approved agent refreshes and revokes, whatever else comes from its address", async () => {
  const [known, here] = [await newAgent(), from("192.0.2.7")];
  const { user: person, tokens } = await establish({ user: await known.user() });
  const device = ok(await known.requestConsent(undefined, here));
  for (const poll of await atOnce(15, () => person.redeem(device, here))) ok(poll, 400);

  const key = await newKey();
  const forged = async () =>
    person.session({ ...here, form: { client_assertion: await known.assertion({}, { key }) } });
  const forgeries = await atOnce(13, forged);
  assert.deepEqual(tally(forgeries), { "401 invalid_client": 12, "429 rate_limited": 1 });
  limited(await user.session(here));

  ok(await person.refresh(tokens, here));
  ok(await known.revoke(tokens.refresh_token, here));
});

test("a new agent's polls do not keep it from its first approval", async () => {
  const [newcomer, here] = [await newAgent(), from("192.0.2.8")];
  const person = await newcomer.user();
  const [idle, device] = await atOnce(2, () => newcomer.requestConsent(undefined, here));
  for (const poll of await atOnce(15, () => person.redeem(ok(idle), here))) ok(poll, 400);
  ok(await company.decide(ok(device).user_code, "first"));
  ok(await person.redeem(ok(device), here));
});

test("polls with a code that has run out are counted like any other call", async () => {
  const person = await (await newAgent()).user();
  const device = ok(await person.agent.requestConsent());
  await edge.newWindow();
  await edge.newWindow();
  const polls = await atOnce(13, () => person.redeem(device, from("192.0.2.9")));
  assert.deepEqual(tally(polls), { "400 expired_token": 12, "429 rate_limited": 1 });
});

test("a visitor cannot make the edge fetch without end", async () => {
  const stranger = await newAgent();
  stranger.routes = {};
  const answers = [];
  for (let call = 0; call < 8; call++)
    answers.push(await stranger.requestConsent(undefined, from("192.0.2.3")));
  assert.deepEqual(tally(answers), { "401 invalid_client": 4, "429 rate_limited": 4 });
  assert.equal(stranger.hits.length, 4);
});

test("requests for consent are limited per agent", async () => {
  for (let call = 0; call < 5; call++) ok(await agent.requestConsent(undefined, from("192.0.2.4")));
  limited(await agent.requestConsent(undefined, from("192.0.2.5")));
  ok(await (await newAgent()).requestConsent(undefined, from("192.0.2.5")));
});

test("guesses of user codes are limited per customer, and then even a right one is refused", async () => {
  const { user_code } = ok(await agent.requestConsent());
  for (let call = 0; call < 5; call++) ok(await company.view(user_code, "guesser"));
  const answers = await atOnce(10, () => company.view("BBBB-BBBB", "guesser"));
  assert.deepEqual(tally(answers), { "404 consent_not_found": 3, "429 rate_limited": 7 });
  limited(await company.view(user_code, "guesser"));
  limited(await company.decide(user_code, "guesser"));
  ok(await company.decide(user_code, "someone-else"));
});
