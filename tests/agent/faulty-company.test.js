// What the client does with a company that is down, or that does not keep to the protocol.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, test } from "node:test";
import { clock, HOUR, MINUTE } from "../support/clock.js";
import { ok } from "../support/http.js";
import { unique } from "../support/setup.js";
import { newKey } from "../verify/company.js";
import { startCompany } from "./company.js";
import { inNode } from "./runtimes.js";

const running = await inNode();
const { agent } = running;
after(running.close);

const REPLIES = "POST /vxp/relationships/rel_1/replies";
const pass = (seconds) => (clock.offsetMs += seconds * 1000);
const down = () => new Response("<h1>Down</h1>", { status: 503 });

async function received(t, content = () => undefined) {
  const company = await startCompany(t, running);
  const link = await company.relate();
  const members = content(company);
  ok(await company.send(members && { content: members }), 202);
  return { company, link, message: (await agent.messages(link.id))[0] };
}

test("an agreement that is wider than was asked, or not the agent's, is given back", async (t) => {
  for (const [error, wish, grants] of [
    ["agreement_exceeds_request", { actions: ["order.notify"] }],
    ["agreement_exceeds_request", { max_per_day: 1 }],
    ["agreement_exceeds_request", { duration_seconds: HOUR }],
    ["wrong_audience", {}, { aud: "https://other.example/agent.json" }],
    ["wrong_subject", {}, { sub: "someone-else" }],
    ["malformed_identifiers", {}, { rel: "../token" }],
  ]) {
    const company = Object.assign(await startCompany(t, running), { grants });
    const { state, failure } = await company.relate(wish);
    assert.deepEqual([state, failure.error], ["failed", error]);
    assert.equal(company.calls.at(-1), "POST /revoke");
    assert.equal((await company.send()).status, 403);
  }
});

test("the person is not sent to a consent page on another origin", async (t) => {
  const company = await startCompany(t, running);
  company.device.verification_uri = `${company.endpoint}/consent`;
  await assert.rejects(company.relate(), { code: "page_outside_company" });
});

test("polling keeps its pace, and outlasts an outage of the issuer or of its keys", async (t) => {
  const company = await startCompany(t, running);
  const approve = company.on["POST /token"];
  company.on["POST /token"] = () => Response.json({ error: "slow_down" }, { status: 400 });
  const { id, poll_at } = await company.relate();
  assert.ok(poll_at > Date.now() / 1000 + 5);
  await agent.poll(id);
  assert.deepEqual(company.calls, ["POST /device", "POST /token"]);

  pass(MINUTE);
  company.on["POST /token"] = down;
  await assert.rejects(agent.poll(id), { name: "AgentError" });
  pass(MINUTE);
  company.on["POST /token"] = approve;
  company.outage = down;
  await assert.rejects(agent.poll(id), { code: "relationship_keys_unavailable" });
  pass(MINUTE);
  company.outage = company.on["POST /token"] = undefined;
  const states = (await Array.fromAsync(agent.follow(id))).map(({ state }) => state);
  assert.deepEqual(states, ["pending", "active"]);
});

test("a token goes only where the agent built the URL, and follows no redirect", async (t) => {
  const { company, message } = await received(t, ({ endpoint }) => ({
    alert_id: "alr_1",
    options: ["block"],
    reply_url: `${endpoint}/elsewhere`,
  }));
  company.on[REPLIES] = () => Response.redirect(`${company.issuer}/collect`, 307);
  await assert.rejects(agent.answer(message, "block"), { code: "malformed_response" });
  assert.equal(company.calls.at(-1), REPLIES);
  assert.ok(!company.fetched.some((path) => path.endsWith("/collect")));
});

test("a receipt for anything but the answer given is not kept", async (t) => {
  const { company, link, message } = await received(t);
  for (const claims of [{ decision: "confirm" }, { alert: "alr_2" }, { rel: "rel_2" }, null]) {
    company.on[REPLIES] = async () => ({
      receipt: claims && (await company.signed("receipt", claims)),
    });
    await assert.rejects(agent.answer(message, "block"), { code: "invalid_receipt" });
  }
  assert.equal((await agent.messages(link.id))[0].answer, undefined);
});

test("the receipt in a 409 is verified like any other", async (t) => {
  const { company, link, message } = await received(t);
  const receipt = await company.signed("receipt", { decision: "confirm" });
  const body = { error: "already_answered", decision: "block" };
  company.on[REPLIES] = () => Response.json(body, { status: 409 });
  await assert.rejects(agent.answer(message, "block"), { code: "already_answered" });
  body.receipt = receipt;
  await assert.rejects(agent.answer(message, "block"), { code: "invalid_receipt" });
  assert.equal((await agent.messages(link.id))[0].answer, undefined);
});

test("a receipt that comes while the keys are down is verified at the next try", async (t) => {
  const { company, message } = await received(t);
  const key = await newKey();
  const receipt = await company.signed("receipt", {}, { key });
  company.on[REPLIES] = () => ({ receipt });
  company.outage = down;
  await assert.rejects(agent.answer(message, "block"), { code: "relationship_keys_unavailable" });

  pass(2 * MINUTE);
  company.outage = company.on[REPLIES] = undefined;
  company.jwks = { keys: [key.jwk] };
  assert.deepEqual(await agent.answer(message, "block"), { decision: "block", receipt });
});

test("terms that differ from the signed digest are neither shown nor accepted", async (t) => {
  const ids = { request_id: unique("req"), operation_id: "op_1" };
  const proposal = { id: "prop_1", revision: 1, summary: "Friday", terms: { day: 5 } };
  Object.assign(proposal, { expires_at: "2030-01-01T00:00:00Z", user_approval_required: true });
  const { company, message } = await received(t, ({ issuer }) => {
    const { expires_at, revision, summary, terms } = proposal;
    const sorted = { company: issuer, expires_at, operation_id: "op_1", revision, summary, terms };
    const text = JSON.stringify({ ...sorted, user_approval_required: true });
    const terms_digest = `sha-256:${createHash("sha256").update(text).digest("base64url")}`;
    return { ...ids, proposal_id: "prop_1", terms_digest };
  });
  const serves = (changes) => {
    const view = { ...ids, state: "proposed", proposal: { ...proposal, ...changes } };
    company.on[`GET /vxp/requests/${ids.request_id}`] = () => view;
  };
  serves({});
  const approval = {
    personApproved: true,
    terms_digest: (await agent.review(message)).terms_digest,
  };

  for (const changes of [{ terms: { day: 6 } }, { summary: "Free" }, { id: "p", terms: {} }]) {
    serves(changes);
    await assert.rejects(agent.review(message), { code: "terms_digest_mismatch" });
    await assert.rejects(agent.accept(message, approval), { code: "terms_digest_mismatch" });
  }
  serves({ id: "prop_2", revision: 2 });
  await assert.rejects(agent.accept(message, approval), { code: "terms_changed" });
  assert.ok(!company.calls.some((call) => call.endsWith("/accept")));
});
