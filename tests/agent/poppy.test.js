// A relationship in a Poppy conversation with the real edge.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { memoryStorage } from "vxp-relationship/agent";
import { PROPOSAL, startPoppyWorld } from "../poppy/world.js";
import { DAY, HOUR, MINUTE } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, QUESTION, unique } from "../support/setup.js";
import { DEPLOYED, inNode } from "./runtimes.js";

const { edge, backend, company, newCustomer, approve, outbox } = await startPoppyWorld();
const domain = new URL(edge.origin).host;
backend.on["operation.quote"] = () => ({ summary: "Until Friday", terms: { due: "Friday" } });

/** Polls until the link `holds`, and gives it. */
const until = (agent, { id }, holds) =>
  eventually(async () => {
    const link = await agent.poll(id);
    return (await holds(link)) && link;
  });

async function signedIn(agent, { customer = newCustomer(), ...wish } = {}) {
  const asked = await agent.ask({ company: domain, person: unique("ana"), via: "poppy", ...wish });
  ok(await company.decide(asked.consent.user_code, customer.id));
  return { customer, link: await agent.poll(asked.id) };
}

async function relate(agent, wish) {
  const { customer, link: offered } = await signedIn(agent, wish);
  await approve({ approval_url: offered.consent.url }, customer);
  const link = await until(agent, offered, ({ state }) => state === "active");
  const path = `/relationships/${link.relationship.id}`;
  const send = (members) => company.send(path, requestBody(customer.id, members));

  /** Gives the company's record, and the message once the agent has it. */
  async function deliver(members) {
    const { length } = await agent.messages(link.id);
    const record = ok(await send(members), 201);
    await until(agent, link, async () => (await agent.messages(link.id)).length > length);
    return { record, message: (await agent.messages(link.id)).at(-1) };
  }
  return { customer, link, path, send, deliver };
}

for (const [name, start] of Object.entries(DEPLOYED)) {
  describe(`a conversation in ${name}`, { concurrency: true }, () => {
    let running, agent;
    before(async () => ({ agent } = running = await start()));
    after(() => running.close());

    test("goes from sign-in to a verified receipt, and revokes", async () => {
      const { link, path, send, deliver } = await relate(agent);
      assert.deepEqual(link.relationship.claims.actions, [QUESTION]);
      const { record, message } = await deliver();
      assert.deepEqual([message.kind, message.options], ["question", ["keep", "return"]]);
      const answer = await agent.answer(message, "keep");
      assert.equal((await outbox(record)).question.receipt, answer.receipt);
      const refusal = { status: 409, code: "already_answered" };
      await assert.rejects(agent.answer(message, "return"), refusal);

      assert.equal((await agent.check(link.id)).state, "active");
      assert.equal((await agent.revoke(link.id)).poll_at, undefined);
      assert.equal(ok(await company.get(path)).state, "revoked");
      refused(await send(), 403, "relationship_revoked");
    });

    test("learns of the company's revocation by looking", async () => {
      const { link, path } = await relate(agent);
      ok(await company.delete(path));
      assert.equal((await agent.check(link.id)).state, "revoked");
    });

    test("learns of it by answering, with the inbox's refusal", async () => {
      const { link, path, deliver } = await relate(agent);
      const { message } = await deliver();
      ok(await company.delete(path));
      const refusal = { status: 403, code: "relationship_revoked" };
      await assert.rejects(agent.answer(message, "keep"), refusal);
      await assert.rejects(agent.answer(message, "keep"), refusal);
      assert.equal((await agent.link(link.id)).state, "revoked");
    });

    test("asks in its own words, and is shown a proposal that it cannot accept", async () => {
      const { link, deliver } = await relate(agent, { text: `Recalls and ${PROPOSAL}, please` });
      assert.deepEqual(link.relationship.claims.actions.toSorted(), [PROPOSAL, NOTICE]);
      const { message } = await deliver({ action: PROPOSAL, summary: undefined, parameters: {} });
      await assert.rejects(agent.review(message), { code: "native_profile_required" });
    });

    test("gives the company's reply to words that it does not understand", async () => {
      const asking = agent.ask({ company: domain, person: "ana", via: "poppy", text: "Hello" });
      await assert.rejects(asking, { code: "no_offer", message: /Alder Library/ });
    });

    test("asking twice fails the second link, and requests still reach the first", async () => {
      const { customer, link, deliver } = await relate(agent);
      const second = await signedIn(agent, { customer, person: link.person });
      assert.equal(second.link.failure.error, "relationship_exists");
      assert.equal((await deliver()).message.link_id, link.id);
    });

    test("forgetting a second link loses none of the first one's requests", async () => {
      const { customer, link, send, deliver } = await relate(agent);
      const second = await signedIn(agent, {
        customer,
        person: link.person,
        text: "Recalls, please",
      });
      assert.equal(second.link.state, "pending");
      ok(await send({ summary: "Logged in the second conversation" }), 201);
      await agent.forget(second.link.id);
      assert.equal((await agent.messages(link.id)).length, 1);
      assert.equal((await deliver()).message.link_id, link.id);
    });

    test("renews in a conversation", async () => {
      const { customer, link, path } = await relate(agent);
      const asked = await agent.renew(link);
      ok(await company.decide(asked.consent.user_code, customer.id));
      await approve({ approval_url: (await agent.poll(asked.id)).consent.url }, customer);
      const renewed = await until(agent, asked, ({ state }) => state === "active");
      assert.equal((await agent.link(link.id)).renewed_by, renewed.id);
      assert.equal(ok(await company.get(path)).state, "revoked");
      ok(await company.send(`/customers/${customer.id}`, requestBody(customer.id)), 201);
      await until(agent, renewed, async () => (await agent.messages(renewed.id)).length === 1);
    });
  });
}

test("one onMessage answers on either path", async (t) => {
  const onMessage = (message) => agent.answer(message, "return");
  const { agent, close } = await inNode(memoryStorage, { onMessage });
  t.after(close);
  const { customer, link, send } = await relate(agent);
  const stop = new AbortController();
  const following = Array.fromAsync(agent.follow(link.id, stop));
  const isAnswered = ({ question }) => question.decision === "return";
  await outbox(ok(await send(), 201), isAnswered);
  await eventually(async () => (await agent.messages(link.id))[0].answer);
  stop.abort();
  await assert.rejects(following, { name: "AbortError" });

  const { id, consent } = await agent.ask({ company: domain, person: link.person });
  ok(await company.decide(consent.user_code, customer.id));
  const path = `/relationships/${(await agent.poll(id)).relationship.id}`;
  assert.ok(isAnswered(ok(await company.send(path, requestBody(customer.id)), 201)));
});

// Last, because it moves the clock of the edge and of this process.
test("hours later it refreshes, reads what was logged and answers; in the end it stops", async (t) => {
  const { agent, close } = await inNode();
  t.after(close);
  const { link, send } = await relate(agent);
  const ignored = await signedIn(agent);
  ok(await send({ expires_in: DAY }), 201);

  await edge.advance(3 * HOUR);
  assert.equal((await agent.poll(ignored.link.id)).state, "lapsed");
  await agent.poll(link.id);
  const [question] = await agent.messages(link.id);
  assert.equal((await agent.answer(question, "keep")).decision, "keep");

  await agent.poll(link.id);
  await edge.advance(HOUR);
  const idle = (await agent.poll(link.id)).poll_at - Date.now() / 1000;
  assert.ok(idle > 4 * MINUTE && idle <= 5 * MINUTE, `an idle link waits ${idle} seconds`);

  await edge.advance(31 * DAY);
  const { state, poll_at } = await agent.poll(link.id);
  assert.deepEqual([state, poll_at], ["expired", undefined]);
});

test("an answer whose response was lost is recovered, on either path", async (t) => {
  const { agent, close } = await inNode();
  t.after(close);
  const realFetch = fetch;
  let isLosing = false;
  t.mock.method(globalThis, "fetch", async (url, init) => {
    const response = await realFetch(url, init);
    if (isLosing && /\/(replies|messages)$/.test(String(url))) throw new TypeError("lost");
    return response;
  });

  async function natively() {
    const { id: customer } = newCustomer();
    const { id, consent } = await agent.ask({ company: domain, person: unique("ana") });
    ok(await company.decide(consent.user_code, customer));
    await agent.poll(id);
    const record = ok(await company.send(`/customers/${customer}`, requestBody(customer)), 201);
    return { record, message: (await agent.messages(id))[0] };
  }
  const inConversation = async () => (await relate(agent)).deliver();

  for (const deliver of [natively, inConversation]) {
    for (const second of ["keep", "return"]) {
      const { record, message } = await deliver();
      isLosing = true;
      await assert.rejects(agent.answer(message, "keep"), { code: "company_unreachable" });
      isLosing = false;
      const { receipt } = (await outbox(record, ({ question }) => question.receipt)).question;
      const recorded = { decision: "keep", receipt };
      const outcome = await agent.answer(message, second).catch((error) => error.body);
      const refusal = second === "keep" ? {} : { error: "already_answered" };
      assert.partialDeepStrictEqual(outcome, { ...recorded, ...refusal });
      assert.deepEqual((await agent.messages(message.link_id))[0].answer, recorded);
    }
  }
});
