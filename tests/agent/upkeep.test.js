// What `tick` does, against a company that sends none of the additions to the draft.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeProtectedHeader } from "jose";
import { memoryStorage } from "vxp-relationship/agent";
import { clock, DAY, HOUR, MINUTE, now } from "../support/clock.js";
import { ok, refused, request } from "../support/http.js";
import { newSigningKey } from "../support/setup.js";
import { startCompany } from "./company.js";
import { inNode } from "./runtimes.js";

const READ = "GET /vxp/relationships/rel_1";
const DELETE = "DELETE /vxp/relationships/rel_1";
const pass = (seconds) => (clock.offsetMs += seconds * 1000);
const down = (headers) => () => new Response(null, { status: 503, headers });

async function start(t, options) {
  const storage = memoryStorage();
  const running = await inNode(() => storage, options);
  t.after(running.close);
  const company = await startCompany(t, running);
  company.grants = { limits: { max_per_day: 9 }, exp: now() + 30 * DAY };
  company.on[READ] = () => ({ state: "active" });
  const count = (route) => company.calls.filter((call) => call === route).length;
  const stored = () => storage.scan("", "~", Infinity);
  return { running, agent: running.agent, company, count, stored };
}

test("a company that gives no hints is asked from time to time", async (t) => {
  const { agent, company, count } = await start(t);
  const { id } = await company.relate();
  await agent.tick();
  assert.equal(count(READ), 0);
  pass(6 * HOUR);
  await Promise.all([agent.tick(), agent.tick()]);
  assert.equal(count(READ), 1);
  company.on[READ] = () => ({ state: "revoked", revoked: { by: "usuario" } });
  pass(6 * HOUR);
  assert.equal((await agent.tick()).next_at, undefined);
  assert.equal((await agent.link(id)).ended.reason, "revoked_by_person");
});

test("a revocation is repeated until the company has it, and no sooner than it asks", async (t) => {
  const { agent, company, count } = await start(t);
  const { id } = await company.relate();
  company.on[DELETE] = down();
  await assert.rejects(agent.revoke(id), { status: 503 });
  assert.equal((await agent.link(id)).revocation_pending, true);
  company.on[DELETE] = down({ "retry-after": String(2 * HOUR) });
  pass(MINUTE);
  const [{ link_id, error }] = (await agent.tick()).failures;
  assert.deepEqual([link_id, error.retryAfter], [id, 2 * HOUR]);
  company.on[DELETE] = () => ({ state: "revoked" });
  pass(HOUR);
  assert.equal((await agent.tick()).ran, 0);
  pass(HOUR);
  assert.equal((await agent.tick()).next_at, undefined);
  assert.deepEqual([count(DELETE), (await agent.link(id)).revocation_pending], [3, undefined]);
});

test("polling waits as long as Retry-After says", async (t) => {
  const { agent, company } = await start(t);
  const { id } = await agent.ask({ company: company.domain, person: "ana" });
  company.on["POST /token"] = () =>
    new Response(null, { status: 429, headers: { "retry-after": "120" } });
  await assert.rejects(agent.poll(id), { status: 429, retryAfter: 120 });
  assert.ok((await agent.link(id)).poll_at > now() + MINUTE);
});

test("with atLeastOnce, onMessage is called until it succeeds, and otherwise once", async (t) => {
  t.mock.method(console, "error", () => {});
  for (const [atLeastOnce, expected] of [
    [true, 3],
    [false, 1],
  ]) {
    let calls = 0;
    const onMessage = () => assert.ok(++calls > 2, "the queue is down");
    const { running, company } = await start(t, { atLeastOnce, onMessage });
    await company.relate();
    ok(await company.send(), 202);
    for (let round = 0; round < 5; round++) {
      running.restart();
      await running.agent.tick();
      pass(10 * MINUTE);
    }
    assert.equal(calls, expected);
  }
});

test("a message that arrives after its replacement is replaced from the start", async (t) => {
  const heard = [];
  const { company } = await start(t, {
    onMessage: (it) => heard.push([it.summary, it.state, it.replaced_by]),
  });
  await company.relate();
  ok(await company.send({ jti: "new", content: { summary: "Gate C3", replaces: "old" } }), 202);
  ok(await company.send({ jti: "old", content: { summary: "Gate B12" } }), 202);
  assert.deepEqual(heard, [
    ["Gate C3", "open", undefined],
    ["Gate B12", "replaced", "new"],
  ]);
});

test("the text has no hidden characters, and the signed original is kept", async (t) => {
  const { agent, company } = await start(t);
  const { id } = await company.relate();
  const summary = "Gate\u202e 21B\u202c\u001b\r\n\tnow\u{e0069}\u{e0067}\u{e0100} 👩‍👧";
  const labels = { option_labels: { a: "Ye\u200bs", b: 7 }, options: ["a", "b", "constructor"] };
  const content = {
    summary,
    title: "\u2066T",
    alert_id: "1",
    data: { "k\u0000": ["v\ufeff", 1] },
    ...labels,
  };
  ok(await company.send({ content }), 202);
  const [message] = await agent.messages(id);
  assert.deepEqual(message.text, {
    title: "T",
    summary: "Gate 21B now 👩‍👧",
    options: [
      { id: "a", label: "Yes" },
      { id: "b", label: "b" },
      { id: "constructor", label: "constructor" },
    ],
    data: { k: ["v", 1] },
  });
  assert.deepEqual([message.summary, message.content], [summary, content]);
});

test("a slow clock is named, and what it held up passes later", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const { agent, company } = await start(t);
  company.grants.iat = now() + 90;
  const { id } = await agent.ask({ company: company.domain, person: "ana" });
  const slow = { code: "clock_behind", message: /clock is about \d\d seconds behind/ };
  await assert.rejects(agent.poll(id), slow);
  pass(MINUTE);
  assert.equal((await agent.poll(id)).state, "active");

  const message = await company.signed("request", { iat: now() + 90 });
  const answer = await company.post(message);
  refused(answer, 503, slow.code, slow.message);
  assert.match(logged.mock.calls[0].arguments[0], slow.message);
  pass(Number(answer.headers.get("retry-after")));
  ok(await company.post(message), 202);

  const headers = { date: new Date(Date.now() + 90_000).toUTCString() };
  company.on["POST /device"] = () =>
    Response.json({ error: "invalid_client" }, { status: 401, headers });
  await assert.rejects(company.relate(), { code: "invalid_client", message: slow.message });
});

test("erasing a person revokes, leaves no trace of them, and outlasts an outage", async (t) => {
  const { running, agent, company, count, stored } = await start(t);
  const person = "ana-7731";
  const forgotten = await (await startCompany(t, running)).relate({ person });
  await agent.forget(forgotten.id);
  const { id, subject } = await company.relate({ person });
  ok(await company.send({ content: { summary: "Gate C3", replaces: "lost" } }), 202);
  company.on[DELETE] = down();
  await agent.erase(person);
  assert.doesNotMatch(JSON.stringify(stored()), /ana-7731|Gate C3/);
  await assert.rejects(agent.link(id), { code: "link_not_found" });
  assert.deepEqual(await agent.links(), []);

  company.on[DELETE] = () => ({ state: "revoked" });
  pass(MINUTE);
  await agent.tick();
  assert.deepEqual([count(DELETE), stored().map(([key]) => key)], [2, ["key/", "upgrade/"]]);
  assert.notEqual((await company.relate({ person })).subject, subject);
});

test("retention deletes old messages, then the ended link, then the pseudonym", async (t) => {
  const { agent, company, stored } = await start(t, { retentionSeconds: 2 * DAY });
  const { id, subject, person } = await company.relate();
  const expires_at = new Date(Date.now() + 5 * DAY * 1000).toISOString();
  ok(await company.send({ content: { summary: "old" } }), 202);
  ok(
    await company.send({ content: { summary: "open", alert_id: "1", options: ["y"], expires_at } }),
    202,
  );
  const after = async (days) => {
    pass(days * DAY);
    assert.deepEqual((await agent.tick()).failures, []);
  };
  await after(3);
  assert.deepEqual(
    (await agent.messages(id)).map(({ summary }) => summary),
    ["open"],
  );
  assert.ok(stored().some(([key, value]) => key.includes(person) && value.includes(subject)));
  await after(28);
  assert.equal((await agent.link(id)).state, "expired");
  await after(3);
  await assert.rejects(agent.link(id), { code: "link_not_found" });
  await after(3);
  assert.deepEqual(
    stored().map(([key]) => key),
    ["key/", "upgrade/"],
  );
});

test("no two people share a DPoP key, and given keys are all published", async (t) => {
  const { running, agent, company } = await start(t, { key: [newSigningKey(), newSigningKey()] });
  const keys = [];
  company.on["POST /token"] = ({ headers }) => {
    keys.push(decodeProtectedHeader(headers.get("dpop")).jwk.x);
    return Response.json({ error: "authorization_pending" }, { status: 400 });
  };
  await company.relate();
  await company.relate();
  keys.push(...ok(await request(`${running.url}/jwks.json`)).keys.map(({ x }) => x));
  assert.equal(new Set(keys).size, 4);
  await assert.rejects(agent.rotateKey(), TypeError);
});
