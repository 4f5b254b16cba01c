import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { calculateJwkThumbprint } from "jose";
import { memoryStorage } from "vxp-relationship/agent";
import { DAY, HOUR, now } from "../support/clock.js";
import { atOnce, ok, refused, request, tally } from "../support/http.js";
import { newKey } from "../verify/company.js";
import { startCompany } from "./company.js";
import { inNode, RUNTIMES } from "./runtimes.js";

async function related(t, running, grants = {}) {
  const company = Object.assign(await startCompany(t, running), { grants });
  const link = await company.relate();
  assert.equal(link.state, "active", link.failure?.description);
  return { company, link, messages: () => running.agent.messages(link.id) };
}

for (const [name, start] of Object.entries(RUNTIMES)) {
  describe(`the inbox in ${name}`, () => {
    let running;
    before(async () => (running = await start()));
    after(() => running.close());

    test("publishes its metadata and its public key", async () => {
      const metadata = ok(await request(`${running.url}/agent.json`));
      assert.equal(metadata.client_id, `${running.url}/agent.json`);
      const { inbox_uri } = metadata.extensions["vxpprotocol.org/relationship"];
      refused(await request(inbox_uri), 405, "method_not_allowed");
      refused(await request(`${running.url}/other`), 404, "not_found");
      const [key] = ok(await request(metadata.jwks_uri)).keys;
      assert.equal(key.d, undefined);
      assert.equal(key.kid, await calculateJwkThumbprint(key));
    });

    test("refuses each fault with its status, stores none and charges none", async (t) => {
      const { company, messages } = await related(t, running);
      const { endpoint } = company;
      const forged = { ...(await newKey()), jwk: company.key.jwk };
      const content = (members) => ({ content: members });
      for (const [status, error, claims, options] of [
        [400, "malformed_message", {}, { header: { typ: "vxp-relationship+jwt" } }],
        [400, "malformed_message", {}, { payload: "[]" }],
        [403, "unknown_issuer", { iss: `${company.issuer}/other` }],
        [401, "invalid_signature", {}, { key: forged }],
        [401, "invalid_signature", {}, { key: await newKey() }],
        [403, "wrong_audience", { aud: "https://other.example/agent.json" }],
        [403, "wrong_subject", { sub: "someone-else" }],
        [401, "message_expired", { exp: now() - 31 }],
        [401, "message_expired", { iat: now() + HOUR }],
        [400, "missing_jti", { jti: "" }],
        [403, "relationship_not_found", { rel: "rel_2" }],
        [403, "action_not_authorized", { action: "order.cancel" }],
        [400, "reply_url_outside_endpoint", content({ reply_url: `${endpoint}x/replies` })],
        [400, "reply_url_outside_endpoint", content({ reply_url: `${endpoint}/../replies` })],
        [400, "request_url_outside_endpoint", content({ request_url: `${company.issuer}/r` })],
        [400, "malformed_identifiers", content({ request_id: "req_1" })],
        [400, "malformed_identifiers", content({ request_id: "../a", proposal_id: "p" })],
        [400, "malformed_message", content({ alert_id: "alr_1", options: [] })],
      ]) {
        refused(await company.send(claims, options), status, error);
      }
      const [, payload] = (await company.signed("request")).split(".");
      const header = JSON.stringify(company.header("request", { alg: "none" }));
      const unsigned = `${Buffer.from(header).toString("base64url")}.${payload}.`;
      for (const message of [unsigned, "hello", 7, undefined]) {
        refused(await company.post(message), 400, "malformed_message");
      }
      for (const body of ["", "{", "[]"]) {
        const answer = await request(`${running.url}/inbox`, { method: "POST", body });
        refused(answer, 400, "malformed_message");
      }
      assert.deepEqual(await messages(), []);

      ok(await company.send(), 202);
      ok(await company.send({ action: "order.notify", content: { summary: "Late" } }), 202);
      assert.deepEqual(
        (await messages()).map(({ kind, summary, options }) => [kind, summary, options]),
        [
          ["question", "¿Fuiste tú? 🛒", ["confirm", "block"]],
          ["notice", "Late", undefined],
        ],
      );
    });

    test("fetches nothing from an issuer that it holds no agreement with", async (t) => {
      const company = await startCompany(t, running);
      refused(await company.send({ sub: "anyone" }), 403, "unknown_issuer");
      assert.deepEqual(company.fetched, []);

      const { subject } = await running.agent.ask({ company: company.domain, person: "ana" });
      refused(await company.send({ sub: subject }), 403, "relationship_not_found");
      assert.equal(company.keyFetches, 0);
    });

    test("takes one of many copies that arrive at once", async (t) => {
      const { company, messages } = await related(t, running);
      const message = await company.signed("request");
      const answers = await atOnce(12, () => company.post(message));
      assert.deepEqual(tally(answers), { 202: 1, "409 replayed_jti": 11 });
      assert.equal((await messages()).length, 1);
    });

    test("counts the daily limit, and keeps the evidence of an overstep", async (t) => {
      const { company, link, messages } = await related(t, running, { limits: { max_per_day: 3 } });
      const answers = await atOnce(10, () => company.send());
      assert.deepEqual(tally(answers), { 202: 3, "429 relationship_limit_exceeded": 7 });
      assert.equal((await messages()).length, 3);

      const excess = await company.signed("request");
      const wait = Number((await company.post(excess)).headers.get("retry-after"));
      assert.ok(wait > DAY - HOUR && wait <= DAY, `${wait}`);
      const { error, jws } = (await running.agent.link(link.id)).overstep;
      assert.deepEqual([error, jws], ["relationship_limit_exceeded", excess]);
    });

    test("refuses another company's request id", async (t) => {
      const [first, second] = [await related(t, running), await related(t, running)];
      const claims = { content: { request_id: "req_1", proposal_id: "prop_1" } };
      ok(await first.company.send(claims), 202);
      refused(await second.company.send(claims), 409, "request_of_another_company");
    });

    test("stops at a revocation, even one that the company has not heard of", async (t) => {
      const { company, link, messages } = await related(t, running);
      ok(await company.send(), 202);
      company.on["DELETE /vxp/relationships/rel_1"] = () => Response.error();
      await assert.rejects(running.agent.revoke(link.id), { code: "company_unreachable" });
      refused(await company.send(), 403, "relationship_revoked");
      company.on["DELETE /vxp/relationships/rel_1"] = () => ({ state: "revoked" });
      assert.equal((await running.agent.revoke(link.id)).state, "revoked");

      await running.agent.forget(link.id);
      assert.deepEqual([await messages(), await running.agent.links(link.person)], [[], []]);
      refused(await company.send(), 403, "relationship_not_found");
    });

    test("follows a rotated key, and tells missing keys from a bad signature", async (t) => {
      const [rotating, down] = [await related(t, running), await related(t, running)];
      const key = await newKey();
      rotating.company.jwks = { keys: [key.jwk] };
      ok(await rotating.company.send({}, { key }), 202);
      down.company.outage = () => new Response(null, { status: 500 });
      refused(await down.company.send({}, { key }), 503, "relationship_keys_unavailable");
    });

    test("keeps its key, its messages and its count over a restart", async (t) => {
      const { company, messages } = await related(t, running, { limits: { max_per_day: 1 } });
      const keys = ok(await request(`${running.url}/jwks.json`));
      const message = await company.signed("request");
      ok(await company.post(message), 202);
      await running.restart();
      assert.deepEqual(ok(await request(`${running.url}/jwks.json`)), keys);
      assert.equal((await messages())[0].jws, message);
      refused(await company.post(message), 409, "replayed_jti");
      refused(await company.send(), 429, "relationship_limit_exceeded");
    });
  });
}

test("a message is acknowledged only once it is stored, whatever onMessage does", async (t) => {
  const storage = memoryStorage();
  const heard = [];
  const running = await inNode(() => storage, {
    onMessage(message) {
      heard.push(message.jws);
      throw new Error("a fault of the developer's");
    },
  });
  t.after(running.close);
  const logged = t.mock.method(console, "error", () => {});
  const { company, messages } = await related(t, running);
  const message = await company.signed("request");
  const post = (body) =>
    running.agent.fetch(new Request(`${running.url}/inbox`, { method: "POST", body }));

  const full = t.mock.method(storage, "commit", () => Promise.reject(new Error("disk full")));
  await assert.rejects(post(JSON.stringify({ message })), /disk full/);
  full.mock.restore();
  assert.deepEqual(heard, []);

  ok(await company.post(message), 202);
  refused(await company.post(message), 409, "replayed_jti");
  assert.deepEqual([heard, (await messages()).length, logged.mock.callCount()], [[message], 1, 1]);
  assert.equal((await post("x".repeat(70_000))).status, 413);
});
