// On Cloudflare each call to an object may cross a continent, and one object serves one call at a time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serialHops, traceOf } from "../bench/hops.js";
import { message } from "../poppy/agent.js";
import { startPoppyWorld } from "../poppy/world.js";
import { traced } from "../support/trace.js";

const poppy = await startPoppyWorld();
const { edge, company, agent, approve, establish } = poppy.native;
await edge.restart({ tracing: true });

/** Enough that no shard is in all of their calls by chance. */
const PEOPLE = 8;

test("a trace counts calls side by side once, and an object's own calls too", async () => {
  const askTraced = async (_call, hops) => ({ result: "", hops, calls: [] });
  const namespace = { getByName: () => ({ askTraced }) };
  const env = new Proxy({}, { get: () => namespace });
  const ask = (ownHops = 0) => namespace.getByName("a").ask("Count", ownHops);
  const twice = () => ask().then(() => ask());
  const chains = await traced(env, () => Promise.all([ask(), twice(), twice()]));
  assert.deepEqual([chains.hops, chains.calls.length], [2, 5]);
  assert.equal((await traced(env, () => Promise.all([ask(), ask(2)]))).hops, 3);
});

test("with warm caches, redeeming takes four hops at most, and sending takes one", async () => {
  const { redeem, send } = await serialHops(poppy.native);
  assert.ok(redeem >= 1 && redeem <= 4, `redeeming takes ${redeem}`);
  assert.equal(send, 1);
});

/** `callsOfOnePerson` gives answers by name. No object may serve everyone's call of any name. */
async function assertSpread(callsOfOnePerson) {
  const common = {};
  for (let person = 0; person < PEOPLE; person++) {
    for (const [name, answer] of Object.entries(await callsOfOnePerson())) {
      assert.ok(answer.status < 300, `${name}: ${JSON.stringify(answer.body)}`);
      const objects = new Set(traceOf(answer).calls.map(({ object }) => object));
      assert.ok(objects.size > 0, `${name} called no object`);
      common[name] = common[name]?.intersection(objects) ?? objects;
    }
  }
  const shared = Object.entries(common).filter(([, objects]) => objects.size > 0);
  assert.deepEqual(shared, []);
}

test("no one object lies on the path of all of an agent's OAuth calls", async () => {
  await establish();
  await assertSpread(async () => {
    const { user, device } = await approve();
    const session = await user.session();
    const redeem = await user.redeem(device);
    const refresh = await user.refresh(redeem.body);
    const revoke = await agent.revoke(redeem.body.refresh_token);
    return { session, redeem, refresh, revoke };
  });
});

test("no one object lies on the path of all of an agent's Poppy calls", async () => {
  await poppy.signIn();
  await assertSpread(async () => {
    const { body: device } = await poppy.agent.startSignIn();
    await company.decide(device.user_code, poppy.newCustomer().id);
    const redeem = await poppy.agent.redeem(device);
    const user = poppy.agent.user({ tokens: redeem.body });
    const open = await user.post("?wait=0", { message: message("Hello") });
    const path = `/${open.body.conversation_id}`;
    const post = await user.post(`${path}/messages`, { message: message("Hello again") });
    const read = await user.call("GET", `${path}/events?wait=0`);
    return { redeem, open, post, read };
  });
});
