// The client against the real edge.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { decodeJwt } from "jose";
import { createAgent, memoryStorage } from "vxp-relationship/agent";
import { DAY, HOUR } from "../support/clock.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, QUESTION, unique } from "../support/setup.js";
import { startLibrary } from "./library.js";
import { DEPLOYED, inNode } from "./runtimes.js";

const { edge, backend, company, domain, relate } = await startLibrary();

for (const [name, start] of Object.entries(DEPLOYED)) {
  describe(`the client in ${name}`, () => {
    let running, agent;
    before(async () => ({ agent } = running = await start()));
    after(() => running.close());

    test("asks, receives, answers, holds the receipt and revokes", async () => {
      const wish = { actions: [QUESTION, NOTICE], max_per_day: 4, duration_seconds: DAY };
      const { link, path, send } = await relate(agent, wish);
      assert.deepEqual([link.state, link.company.name], ["active", "Alder Library"]);
      assert.deepEqual(link.relationship.claims.limits, { max_per_day: 4 });
      assert.doesNotMatch(JSON.stringify(link), /access_token|refresh_token/);

      const { outbox_id, delivery } = ok(await send(), 201);
      assert.equal(delivery, "entregado");
      const [question] = await agent.messages(link.id);
      await assert.rejects(agent.answer(question, "burn"), { code: "option_not_allowed" });
      const answer = await agent.answer(question, "keep");
      assert.equal(decodeJwt(answer.receipt).decision, "keep");
      assert.equal((await backend.next("question.ended", { outbox_id })).question.decision, "keep");
      assert.deepEqual(await agent.answer(question, "keep"), answer);
      await assert.rejects(agent.answer(question, "return"), { code: "already_answered" });
      assert.deepEqual((await agent.messages(link.id))[0].answer, answer);

      assert.equal((await agent.check(link.id)).state, "active");
      assert.equal((await agent.revoke(link.id)).state, "revoked");
      assert.equal(ok(await company.get(path)).revoked.by, "agente");
      refused(await send(), 403, "relationship_revoked");
    });

    test("learns of the company's revocation by looking, or by answering", async () => {
      const [looked, answered] = [await relate(agent), await relate(agent)];
      ok(await answered.send(), 201);
      for (const { path } of [looked, answered]) ok(await company.delete(path));
      assert.equal((await agent.check(looked.link.id)).state, "revoked");
      const [question] = await agent.messages(answered.link.id);
      const refusal = { status: 403, code: "relationship_revoked" };
      await assert.rejects(agent.answer(question, "keep"), refusal);
      assert.equal((await agent.link(answered.link.id)).state, "revoked");
    });

    test("holds what the person allowed: less, or nothing", async () => {
      const less = { actions: [NOTICE], limits: { max_per_day: 1 } };
      const { link } = await relate(agent, { max_per_day: 5 }, { relationship: less });
      const { actions, limits } = link.relationship.claims;
      assert.deepEqual({ actions, limits }, less);
      const denied = await relate(agent, {}, { approved: false, relationship: false });
      assert.deepEqual([denied.link.state, denied.link.poll_at], ["declined", undefined]);
    });

    test("gives each person a lasting pseudonym of their own", async () => {
      const [ana, bo] = [unique("ana/ñ"), unique("bo")];
      const links = [];
      for (const person of [ana, ana, bo]) links.push(await agent.ask({ company: domain, person }));
      const [first, again, other] = links.map(({ subject }) => subject);
      assert.ok(first === again && first !== other && !first.includes("ana"));
      assert.equal((await agent.links(ana)).length, 2);
    });

    test("takes a domain as people type it, and names what is wrong with a wish", async () => {
      assert.equal((await agent.discover(` HTTP://${domain}/\r\n`)).issuer, edge.issuer);
      for (const [code, message, wish] of [
        ["invalid_request", /not a domain/, { company: "two words" }],
        ["invalid_request", /^person/, { person: "" }],
        ["invalid_request", /^max_per_day/, { max_per_day: "3" }],
        ["company_not_found", /vxp\.json answered 404/, { company: new URL(running.url).host }],
        ["invalid_authorization_details", /loan\.burn/, { actions: ["loan.burn"] }],
      ]) {
        const asking = agent.ask({ company: domain, person: "ana", ...wish });
        await assert.rejects(asking, { name: "AgentError", code, message });
      }
    });
  });
}

test("onMessage can answer while the delivery is still open", async (t) => {
  const onMessage = (message) => running.agent.answer(message, "return");
  const running = await inNode(memoryStorage, { onMessage });
  t.after(running.close);
  const { send } = await relate(running.agent);
  assert.equal(ok(await send(), 201).question.decision, "return");
});

test("a mistake in the options is named at once", () => {
  const options = { url: "https://agent.example", name: "A", storage: memoryStorage() };
  for (const [name, value] of Object.entries({
    url: "a.example",
    name: " ",
    storage: {},
    key: "",
  })) {
    const named = { name: "TypeError", message: new RegExp(`^${name} must`) };
    assert.throws(() => createAgent({ ...options, [name]: value }), named);
  }
});

// Last, because it moves the clock of the edge and of this process, but not a Durable Object's.
test("over time it refreshes its token, lets a consent lapse, and sees the end", async (t) => {
  const { agent, close } = await inNode();
  t.after(close);
  const { link, send } = await relate(agent, { duration_seconds: DAY });
  const ignored = await agent.ask({ company: domain, person: "bo" });
  assert.equal((await agent.poll(ignored.id)).state, "pending");

  await edge.advance(2 * HOUR);
  assert.equal((await agent.poll(ignored.id)).state, "lapsed");
  ok(await send(), 201);
  const fetches = t.mock.method(globalThis, "fetch");
  await agent.answer((await agent.messages(link.id))[0], "keep");
  assert.equal(fetches.mock.calls[0].arguments[1].body.get("grant_type"), "refresh_token");

  await edge.advance(DAY);
  assert.equal((await agent.link(link.id)).state, "expired");
});
