// Anyone can be an agent, and invent people. None of that may stay in storage or grow without end.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { DAY, HOUR } from "../support/clock.js";
import { atOnce, ok, refused, request, tally } from "../support/http.js";
import { CAPABILITY, unique } from "../support/setup.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const rate_limits = {
  new_agent_requests_per_visitor: 4,
  new_agent_requests: 10,
  requests_per_client: 6,
};
const { edge, newAgent, establish } = await startWorld({ config: { rate_limits } });
beforeEach(async () => {
  await edge.advance(HOUR);
  await edge.newWindow();
});

// The addresses are only header values, from a range kept for documentation.
const from = (visitor) => ({ "cf-connecting-ip": `192.0.2.${visitor}` });

const askConsent = (agent, visitor) => agent.requestConsent(undefined, { headers: from(visitor) });

/** A request that waits for authority, by a person whom the agent has just made up. */
async function askWithoutAccount(agent, visitor) {
  const user = await agent.user();
  ok(await user.session({ headers: from(visitor) }));
  const body = { operation: CAPABILITY, target: { loan_ref: "any" } };
  const headers = { ...from(visitor), "idempotency-key": unique("key") };
  return user.call("POST", "/requests", body, { headers });
}

async function stored() {
  await edge.kill();
  const objects = storedObjects(edge.stateFolder);
  await edge.start();
  return objects;
}

test("strangers together make a bounded number of objects, and a day later nothing is left", async () => {
  const answers = await atOnce(16, async (visitor) => {
    const ask = visitor % 2 ? askConsent : askWithoutAccount;
    await request(`${edge.issuer}/consent?user_code=BBBB-BBBB`, { headers: from(visitor) });
    return ask(await newAgent(), visitor);
  });
  assert.equal(tally(answers)["429 rate_limited"], 6);

  const objects = await stored();
  const own = objects.filter(({ className }) => className !== "Guard");
  assert.equal(own.length, 10);
  assert.deepEqual(new Set(own.map((it) => it.className)), new Set(["Consent", "Party"]));

  await edge.advance(DAY + HOUR);
  await wakeAll(edge, objects);
  assert.deepEqual(await stored(), []);
});

test("one visitor cannot use up the share of all new agents, however many it invents", async () => {
  const answers = await atOnce(12, async () => askConsent(await newAgent(), 1));
  assert.deepEqual(tally(answers), { 200: 4, "429 rate_limited": 8 });
  const refusal = await askWithoutAccount(await newAgent(), 1);
  refused(refusal, 429, "rate_limited", /no customer has approved/);
  assert.ok(refusal.headers.has("retry-after"));
  ok(await askConsent(await newAgent(), 2));
});

test("strangers do not crowd out an agent that a customer has approved, while that lasts", async () => {
  const [known, stranger] = await atOnce(2, () => newAgent());
  await establish({ user: await known.user(), limits: { duration_seconds: DAY } });
  const crowd = async () => {
    await atOnce(10, (visitor) => askConsent(stranger, visitor));
    refused(await askConsent(stranger, 20), 429, "rate_limited");
  };
  await crowd();
  for (let call = 0; call < 5; call++) ok(await askConsent(known, 20));
  ok(await askWithoutAccount(known, 20), 202);

  await edge.advance(2 * DAY);
  await crowd();
  refused(await askConsent(known, 20), 429, "rate_limited");
});

test("an approved agent's requests are limited, however many people it invents", async () => {
  const agent = await newAgent();
  await establish({ user: await agent.user() });
  const answers = await atOnce(9, (visitor) => askWithoutAccount(agent, visitor));
  assert.deepEqual(tally(answers), { 202: 6, "429 rate_limited": 3 });
});
