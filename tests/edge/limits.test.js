// The limits of docs/company/security.md at their very edge: the largest input works, and the next is refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { capabilityEntry, newKey, published } from "../support/agent.js";
import { requestBody } from "../support/company.js";
import { atOnce, ok, refused } from "../support/http.js";
import { CAPABILITY, loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { backend, company, agent, newAgent, establish } = await startWorld();
const { customer, user, path, send } = await establish({ limits: { max_per_day: 20 } });

const KB = 1024;
const text = (length) => "x".repeat(length);
const json = (body, headers) =>
  new Response(body, { headers: { "content-type": "application/json", ...headers } });

/** An object of exactly this many bytes of JSON. */
const padded = (members, bytes) => ({
  ...members,
  padding: text(bytes - JSON.stringify({ ...members, padding: "" }).length),
});

const nested = (levels) => (levels === 0 ? 0 : { inner: nested(levels - 1) });

async function decide(customerId, evidence) {
  const { user_code } = ok(await agent.requestConsent());
  return company.decide(user_code, customerId, evidence && { evidence });
}

function requestWith(members) {
  const body = { operation: CAPABILITY, target: { loan_ref: "any" }, ...members };
  return user.call("POST", "/requests", body, { headers: { "idempotency-key": unique("key") } });
}

/** A new agent's first call, after `change(agent)`. */
async function firstCall(change) {
  const newcomer = await newAgent();
  await change(newcomer);
  return newcomer.requestConsent();
}

const assertion = async (claims) =>
  (await agent.user()).session({ form: { assertion: await user.assertion(claims) } });

/** By name: the limit, a call with an input of that size, and what its refusal says. */
const LIMITS = {
  "bytes of a body": [
    32 * KB,
    (size) => company.send(path, JSON.stringify(requestBody(customer)).padEnd(size)),
    /32 KB/,
  ],
  "characters of a summary": [500, (size) => send({ summary: "😀".repeat(size) }), /summary/],
  "characters of an Idempotency-Key": [
    255,
    (size) => send({}, { "idempotency-key": text(size) }),
    /Idempotency-Key/,
  ],
  "bytes of metadata": [4 * KB, (size) => send({ metadata: padded({}, size) }), /metadata/],
  "levels of metadata": [16, (size) => send({ metadata: nested(size) }), /metadata/],
  "characters of a customer id": [128, (size) => decide(text(size)), /customer_id/],
  "bytes of evidence": [
    2 * KB,
    (size) => decide(customer, padded({ method: "password" }, size)),
    /evidence/,
  ],
  "records of a page": [500, (size) => company.get(`${path}/outbox?limit=${size}`), /limit/],
  "bytes of parameters": [
    4 * KB,
    (size) => requestWith({ parameters: padded({}, size) }),
    /parameters/,
  ],
  "levels of parameters": [16, (size) => requestWith({ parameters: nested(size) }), /parameters/],
  "bytes of a target": [
    4 * KB,
    (size) => requestWith({ target: padded({ loan_ref: "any" }, size) }),
    /target/,
  ],
  "capabilities of a request for consent": [
    10,
    (size) => agent.requestConsent(Array(size).fill(capabilityEntry("any"))),
    /10 capabilities/,
  ],
  "characters of a resource's identifier": [
    128,
    (size) => agent.requestConsent([capabilityEntry(text(size))]),
    /identifier/,
  ],
  "bytes of a sub": [255, (size) => assertion({ sub: text(size) }), /sub/],
  "bytes of an assertion's jti": [256, (size) => assertion({ jti: text(size) }), /jti/],
  "bytes of a DPoP proof's jti": [
    256,
    async (size) => {
      const other = await agent.user();
      return other.session({ headers: { dpop: await other.proof({ jti: text(size) }) } });
    },
    /jti/,
  ],
  "bytes of an agent's URL": [
    512,
    (size) => firstCall((it) => (it.document.jwks_uri = `${it.url}/jwks.json?`.padEnd(size, "x"))),
    /url_refused/,
  ],
  "bytes of an agent's metadata": [
    64 * KB,
    (size) => firstCall((it) => (it.document = padded(it.document, size))),
    /too_large/,
  ],
  "unpacked bytes of an agent's key set": [
    64 * KB,
    (size) =>
      firstCall((it) => {
        const packed = gzipSync(JSON.stringify(padded({ keys: it.keys }, size)));
        it.routes["/jwks.json"] = () => json(packed, { "content-encoding": "gzip" });
      }),
    /too_large/,
  ],
  "levels of an agent's metadata": [
    127,
    (size) => firstCall((it) => (it.document.unused = nested(size - 1))),
    /malformed/,
  ],
  "keys of an agent": [
    20,
    (size) =>
      firstCall(async (it) => {
        const others = await atOnce(size - 1, () => newKey());
        it.keys.unshift(...others.map(published));
      }),
    /no published key/,
  ],
  "bytes of the backend's answer": [
    64 * KB,
    async (size) => {
      backend.on["resource.describe"] = () => padded({ description: "A book" }, size);
      const { user_code } = ok(await agent.requestConsent([capabilityEntry(loanOf(customer))]));
      return company.view(user_code, customer);
    },
    /too_large/,
  ],
};

for (const [name, [limit, call, cause]] of Object.entries(LIMITS)) {
  test(`${limit} ${name} are taken, and no more`, async () => {
    const [within, beyond] = [await call(limit), await call(limit + 1)];
    assert.ok(within.status < 300, JSON.stringify(within.body));
    assert.ok(beyond.status >= 400 && beyond.status !== 500, JSON.stringify(beyond.body));
    assert.match(beyond.body.error_description, cause);
  });
}

test("a body of no stated length is refused at the limit, without waiting for its end", async () => {
  const body = new ReadableStream({ start: (it) => it.enqueue(Buffer.from(text(33 * KB))) });
  refused(await agent.requestConsent(undefined, { body }), 413, "payload_too_large");
});

test("a document of no stated length is refused at the limit, without waiting for its end", async () => {
  const body = new ReadableStream({ start: (it) => it.enqueue(Buffer.from(text(65 * KB))) });
  const answer = await firstCall((it) => (it.routes["/agent.json"] = () => json(body)));
  refused(answer, 401, "invalid_client", /too_large/);
});
