// Status hints for the agent, and the events of a relationship's expiry.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending } from "../support/history.js";
import { ok } from "../support/http.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, newAgent, establish } = await startWorld();
Object.assign(backend.on, lending);

/** A relationship with an agent that names a `status_uri`, by default its own. */
async function hinted({ status = 202, origin, ...options } = {}) {
  const [agent, hints] = [await newAgent(), []];
  agent.document.extensions["vxpprotocol.org/relationship"].status_uri =
    `${origin ?? agent.url}/status`;
  agent.routes["/status"] = async (request) => {
    hints.push(await request.json());
    return new Response(null, { status });
  };
  const link = await establish({ user: await agent.user(), ...options });
  const about = (ids) => ({ iss: edge.issuer, relationship_id: link.id, ...ids });
  return { ...link, agent, hints, about };
}

const isHint = ({ key }) => key.startsWith("timer/") && key.includes('"hint"');

/** Moves the clock and rings the customer's alarm. Gives the timers of hints that its object had. */
async function pass(seconds, { customer }) {
  await edge.kill();
  const isTheirs = ({ key, value }) => key.startsWith("relationship/") && value.includes(customer);
  const object = storedObjects(edge.stateFolder).find(({ rows }) => rows.some(isTheirs));
  await edge.start();
  await edge.advance(seconds);
  await wakeAll(edge, [object]);
  return object.rows.filter(isHint);
}

test("a withdrawal, an operation's move and a revocation each bring a hint with ids only", async () => {
  const link = await hinted({ capability: true });
  const { hints, about } = link;
  const question = ok(await link.send(), 201);
  ok(await company.cancel(question));
  await eventually(() => hints.length === 1);
  assert.deepEqual(hints.splice(0), [about({ alert_id: question.content.alert_id })]);
  assert.equal(await link.remaining(), 2);

  const { request_id } = ok(await accept(link, ok(await askToExtend(link), 201)));
  assert.deepEqual(await eventually(() => hints[0]), about({ request_id }));
  ok(await company.delete(link.path));
  assert.deepEqual(await eventually(() => hints.find((it) => !it.request_id)), about());
});

test("an expiry is told to the backend before and after, and to the agent", async () => {
  const link = await hinted();
  const relationship_id = link.id;
  await pass(24 * DAY, link);
  assert.equal((await backend.next("relationship.expiring", { relationship_id })).state, "active");
  await pass(6 * DAY, link);
  assert.equal((await backend.next("relationship.expired", { relationship_id })).state, "expired");
  assert.deepEqual(await eventually(() => link.hints[0]), link.about());
});

test("a hint is tried three times", async () => {
  const link = await hinted({ status: 503 });
  ok(await company.delete(link.path));
  for (const [index, wait] of [0, MINUTE, 6 * MINUTE].entries()) {
    if (wait) await pass(wait, link);
    await eventually(() => link.hints.length > index);
  }
  assert.deepEqual([(await pass(0, link)).length, link.hints.length], [0, 3]);
});

test("none follows an erasure, and none goes to another origin", async () => {
  const erased = await hinted({ status: 503 });
  ok(await company.delete(erased.path));
  await eventually(() => erased.hints.length > 0);
  ok(await company.delete(`/customers/${erased.customer}`));
  const foreign = await hinted({ origin: erased.agent.url });
  ok(await company.delete(foreign.path));
  await edge.kill();
  const timers = storedObjects(edge.stateFolder).flatMap(({ rows }) => rows.filter(isHint));
  await edge.start();
  assert.deepEqual(timers, []);
  assert.ok(erased.hints.every(({ relationship_id }) => relationship_id === erased.id));
});
