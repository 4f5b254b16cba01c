// Each message's state and each link's end, against the real edge.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { memoryStorage } from "vxp-relationship/agent";
import { clock, DAY, HOUR, MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { lending } from "../support/history.js";
import { atOnce, ok, refused, request } from "../support/http.js";
import { NOTICE, QUESTION } from "../support/setup.js";
import { PROPOSAL, startLibrary } from "./library.js";
import { DEPLOYED, inNode } from "./runtimes.js";

const { edge, backend, company, relate, across } = await startLibrary();
Object.assign(backend.on, lending);

const proposal = { action: PROPOSAL, summary: undefined, parameters: {} };
const standing = ({ state, reason }) => `${state} ${reason}`;

/** Sends, and gives the company's record with the agent's message. */
async function deliver(agent, { link, send }, members) {
  const record = ok(await send(members), 201);
  return { record, message: (await agent.messages(link.id)).at(-1) };
}

const becomes = (agent, message, expected) =>
  eventually(async () => assert.equal(standing(await agent.message(message)), expected) ?? true);

/** An agent that no hint reaches. */
async function unhinted(t) {
  const running = await inNode();
  t.after(running.close);
  const { agent } = running;
  running.agent = {
    fetch: (it) => (it.url.endsWith("/status") ? new Response() : agent.fetch(it)),
  };
  return agent;
}

for (const [name, start] of Object.entries(DEPLOYED)) {
  describe(`hints in ${name}`, { concurrency: true }, () => {
    let running, agent;
    before(async () => ({ agent } = running = await start()));
    after(() => running.close());

    test("a message comes with its labels, its data and its times", async () => {
      const scene = await relate(agent);
      const { record, message } = await deliver(agent, scene, { data: { shelf: "C3" } });
      assert.partialDeepStrictEqual(message, {
        state: "open",
        reason: null,
        locale: "en",
        open_options: false,
        sent_at: Math.floor(Date.parse(record.created_at) / 1000),
        expires_at: Math.floor(Date.parse(record.content.expires_at) / 1000),
        text: {
          title: "Ask whether you want to keep a book",
          summary: "Do you want to keep Middlemarch?",
          options: [
            { id: "keep", label: "Keep it" },
            { id: "return", label: "Return it" },
          ],
          data: { shelf: "C3" },
        },
      });
      assert.partialDeepStrictEqual(scene.link.company.action_details[0], {
        id: QUESTION,
        kind: "question",
      });
    });

    test("a withdrawal, a replacement and a revocation arrive unasked", async () => {
      const scene = await relate(agent, { max_per_day: 9 });
      const [answered, withdrawn, replaced, offered] = [
        await deliver(agent, scene),
        await deliver(agent, scene),
        await deliver(agent, scene),
        await deliver(agent, scene, proposal),
      ];
      await agent.answer(answered.message, "keep");
      const last = await deliver(agent, scene, { replaces: replaced.record.outbox_id });
      assert.equal(last.message.replaces, replaced.message.id);
      for (const { record, message } of [withdrawn, offered]) {
        ok(await company.cancel(record));
        await becomes(agent, message, "withdrawn cancelled_by_company");
      }
      ok(await company.delete(scene.path));
      await becomes(agent, last.message, "ended revoked_by_company");
      assert.deepEqual(
        (await agent.messages(scene.link.id)).map(({ state }) => state),
        ["answered", "withdrawn", "replaced", "withdrawn", "ended"],
      );
    });

    test("a proposal is followed through its review", async () => {
      const scene = await relate(agent);
      const declined = await deliver(agent, scene, proposal);
      await agent.decline(declined.message);
      await becomes(agent, declined.message, "answered declined");
      const { message } = await deliver(agent, scene, {
        ...proposal,
        parameters: { review: true },
      });
      const { terms_digest, operation_id } = await agent.review(message);
      await agent.accept(message, { personApproved: true, terms_digest });
      await becomes(agent, message, "answered accepted");
      const decision = { decision: "approved", terms_digest, role: "desk" };
      ok(await company.call("POST", `/operations/${operation_id}/review`, decision));
      await becomes(agent, message, "answered succeeded");
    });

    test("a renewal ends the old link only once the person approves", async () => {
      const old = await relate(agent, { actions: [NOTICE], max_per_day: 2, duration_seconds: DAY });
      const denied = await agent.renew(old.link);
      ok(
        await company.decide(denied.consent.user_code, old.customer, {
          approved: false,
          relationship: false,
        }),
      );
      assert.equal((await agent.poll(denied.id)).state, "declined");
      await assert.rejects(agent.renew(denied.id), { code: "not_renewable" });

      const asked = await agent.renew(old.link.id);
      assert.equal((await agent.renew(old.link.id)).id, asked.id);
      assert.equal((await agent.check(old.link.id)).state, "active");
      ok(await company.decide(asked.consent.user_code, old.customer));
      const { link, send } = across(await agent.poll(asked.id), old.customer);
      const { actions, limits, iat, exp } = link.relationship.claims;
      assert.deepEqual(
        [actions, limits, exp - iat, link.renews],
        [[NOTICE], { max_per_day: 2 }, DAY, old.link.id],
      );
      assert.partialDeepStrictEqual(await agent.link(old.link.id), {
        state: "revoked",
        ended: { reason: "relationship_replaced" },
        renewed_by: link.id,
      });
      refused(await old.send({ action: NOTICE }), 403, "relationship_revoked");
      assert.equal(ok(await send({ action: NOTICE }), 201).delivery, "entregado");
    });
  });
}

test("a false hint changes nothing, and many cause few reads", async (t) => {
  const { agent, url, close } = await inNode();
  t.after(close);
  const { link } = await relate(agent);
  const post = (hint) => request(`${url}/status`, { method: "POST", body: JSON.stringify(hint) });
  const fetches = t.mock.method(globalThis, "fetch");
  const hint = { iss: edge.issuer, relationship_id: link.relationship.id, state: "revoked" };
  for (const answer of await atOnce(30, () => post(hint))) ok(answer, 202);
  ok(await post({ ...hint, relationship_id: "rel_other" }), 202);
  for (const body of [null, [], { iss: 7 }]) refused(await post(body), 400, "malformed_hint");
  const reads = fetches.mock.calls.filter((call) =>
    String(call.arguments[0]).startsWith(edge.origin),
  );
  assert.deepEqual([reads.length, (await agent.link(link.id)).state], [10, "active"]);
  assert.ok((await agent.tick()).next_at <= Date.now() / 1000 + MINUTE);
});

test("without a hint, a 410 closes the question, and so does a check", async (t) => {
  const agent = await unhinted(t);
  const scene = await relate(agent);
  const [first, second] = [await deliver(agent, scene), await deliver(agent, scene)];
  for (const { record } of [first, second]) ok(await company.cancel(record));
  await assert.rejects(agent.answer(first.message, "keep"), { status: 410 });
  const states = async () => (await agent.messages(scene.link.id)).map(({ state }) => state);
  assert.deepEqual(await states(), ["withdrawn", "open"]);
  await agent.check(scene.link.id);
  assert.deepEqual(await states(), ["withdrawn", "withdrawn"]);
});

test("after an erasure, a check ends the link", async (t) => {
  const agent = await unhinted(t);
  const scene = await relate(agent);
  const { message } = await deliver(agent, scene);
  ok(await company.delete(`/customers/${scene.customer}`));
  assert.equal((await agent.check(scene.link.id)).state, "revoked");
  assert.equal(standing(await agent.message(message)), "ended relationship_not_found");
});

test("a person's calls reach nothing of anyone else's", async (t) => {
  const { agent, close } = await inNode();
  t.after(close);
  const scene = await relate(agent);
  const [question, offer] = [await deliver(agent, scene), await deliver(agent, scene, proposal)];
  const { id, person } = scene.link;
  const [own, other] = [agent.for(person), agent.for("bo")];
  const { terms_digest } = await own.review(offer.message);
  for (const call of ["link", "poll", "check", "renew", "revoke"]) {
    await assert.rejects(other[call](id), { code: "link_not_found" });
  }
  await assert.rejects(other.follow(id).next(), { code: "link_not_found" });
  await assert.rejects(other.answer(question.message, "keep"), { code: "message_not_found" });
  for (const call of ["message", "review", "counter", "accept", "decline", "proof"]) {
    const calling = other[call](offer.message, { personApproved: true, terms_digest });
    await assert.rejects(calling, { code: "message_not_found" });
  }
  await other.forget(id);
  await other.erase();
  assert.deepEqual(
    [
      await other.links(person),
      await other.messages(id),
      await other.listLinks({ person }),
      await other.listMessages({ person, link_id: id }),
    ],
    [[], [], { links: [], next: null }, { messages: [], next: null }],
  );
  assert.equal((await other.ask({ company: scene.link.company.domain, person })).person, "bo");
  assert.throws(() => agent.for(undefined), TypeError);

  assert.equal((await own.listMessages({ state: "open" })).messages.length, 2);
  assert.equal((await own.answer(question.message, "keep")).decision, "keep");
  assert.equal((await own.revoke(id)).ended.reason, "revoked_by_agent");
});

// The rest move the clock of the edge and of this process.

test("with a clock 90 seconds slow, the company's record names it and goes on trying", async (t) => {
  t.mock.method(console, "error", () => {});
  const agent = await unhinted(t);
  const { send } = await relate(agent);
  clock.offsetMs -= 90_000;
  t.after(() => (clock.offsetMs += 90_000));
  const { delivery, attempts } = ok(await send(), 201);
  assert.deepEqual([delivery, attempts[0].error], ["pendiente", "clock_behind"]);
  await assert.rejects(relate(agent), { code: "invalid_client", message: /clock/ });
});

test("a question expires by itself, and a tick finds a revocation that no hint told of", async (t) => {
  const agent = await unhinted(t);
  const scene = await relate(agent);
  const [question, offer] = [await deliver(agent, scene), await deliver(agent, scene, proposal)];
  await agent.tick();
  await edge.advance(2 * HOUR);
  ok(await company.delete(scene.path));
  assert.equal((await agent.tick()).ran, 0);
  await edge.advance(DAY);
  assert.deepEqual((await agent.tick()).failures, []);
  assert.equal((await agent.link(scene.link.id)).ended.reason, "revoked_by_company");
  for (const { message } of [question, offer]) {
    assert.equal(standing(await agent.message(message)), "expired not_answered_in_time");
  }
  assert.equal(await agent.nextTick(), undefined);
});

test("calls that need a token together share one refresh, also across processes", async (t) => {
  const storage = memoryStorage();
  const running = await inNode(() => storage);
  t.after(running.close);
  const { link } = await relate(running.agent);
  const agents = [running.agent, (running.restart(), running.agent)];
  await edge.advance(2 * HOUR);
  const fetches = t.mock.method(globalThis, "fetch");
  await atOnce(10, (index) => agents[index % 2].check(link.id));
  assert.equal(
    fetches.mock.calls.filter((call) => `${call.arguments[0]}`.endsWith("/token")).length,
    1,
  );
});

test("a new key is published before it signs, and the links go on under it", async (t) => {
  const { agent, url, close } = await inNode();
  t.after(close);
  const { link } = await relate(agent);
  const published = async () => ok(await request(`${url}/jwks.json`)).keys.map(({ kid }) => kid);
  const [first] = await published();
  await agent.rotateKey();
  const [, second] = await published();
  const fetches = t.mock.method(globalThis, "fetch");
  function lastSigner() {
    const forms = fetches.mock.calls.map((call) => call.arguments[1]?.body);
    const assertion = forms
      .findLast((form) => form instanceof URLSearchParams)
      .get("client_assertion");
    return JSON.parse(Buffer.from(assertion.split(".")[0], "base64url")).kid;
  }
  await relate(agent);
  assert.equal(lastSigner(), first);
  await edge.advance(2 * DAY);
  assert.equal((await agent.check(link.id)).state, "active");
  assert.deepEqual([lastSigner(), await published()], [second, [second]]);

  await agent.rotateKey({ immediately: true });
  const [third, ...others] = await published();
  await edge.advance(2 * HOUR);
  assert.equal((await agent.revoke(link.id)).state, "revoked");
  assert.deepEqual([lastSigner(), others, third === second], [third, [], false]);
});
