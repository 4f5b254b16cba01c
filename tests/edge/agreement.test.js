import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { DAY, HOUR, now } from "../support/clock.js";
import { ok, refused, request } from "../support/http.js";
import { CAPABILITY, NOTICE, QUESTION, newSigningKey } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, agent, newAgent, establish } = await startWorld();
const AGREEMENT = "vxp-relationship+jwt";

/** The daily limit and the duration that an agent is given. */
async function limitsFor(limits) {
  const { iat, exp, limits: signed } = decodeJwt((await establish({ limits })).granted.agreement);
  return [signed.max_per_day, exp - iat];
}

test("R1: limits above the ceilings are lowered, not refused", async () => {
  assert.deepEqual(await limitsFor({ max_per_day: 21, duration_seconds: 61 * DAY }), [
    20,
    60 * DAY,
  ]);
  assert.deepEqual(await limitsFor({ max_per_day: 2 ** 40, duration_seconds: 2 ** 53 - 1 }), [
    20,
    60 * DAY,
  ]);
  assert.deepEqual(await limitsFor({ max_per_day: 1, duration_seconds: HOUR }), [1, HOUR]);
});

test("R1: a limit that is left out gets the company's default", async () => {
  assert.deepEqual(await limitsFor(undefined), [3, 30 * DAY]);
  assert.deepEqual(await limitsFor({ max_per_day: 7 }), [7, 30 * DAY]);
});

test("R1: what the company does not publish, or cannot keep, is refused by name", async () => {
  const cases = [
    [[relationshipEntry({ actions: [QUESTION, "loan.invented"] })], /loan\.invented/],
    [[relationshipEntry({ actions: [CAPABILITY] })], /loan\.extend/],
    [[relationshipEntry({ actions: [] })], /action/],
    [[relationshipEntry(), relationshipEntry()], /one relationship/],
    [[{ ...relationshipEntry(), identifier: "other" }], /identifier/],
    [[{ ...relationshipEntry(), type: "https://other.example/rar" }], /type/],
    [[relationshipEntry({ limits: { max_per_hour: 1 } })], /max_per_hour/],
    ...[0, -1, 1.5, "2"].map((max_per_day) => [
      [relationshipEntry({ limits: { max_per_day } })],
      /max_per_day/,
    ]),
    [[relationshipEntry({ limits: { duration_seconds: 0 } })], /duration_seconds/],
    [[{ ...capabilityEntry("loan-1"), actions: [QUESTION] }], /keep_or_return/],
    [[capabilityEntry(undefined)], /identifier/],
    [[relationshipEntry({ limits: [1, 60] })], /limits/],
    [[], /nothing/],
    [relationshipEntry(), /array/],
  ];
  for (const [details, cause] of cases) {
    refused(await agent.requestConsent(details), 400, "invalid_authorization_details", cause);
  }
});

test("R2: a relationship needs an inbox on the origin of the client_id", async () => {
  const other = await newAgent();
  const elsewhere = [
    agent.url,
    other.url.replace("127.0.0.1", "localhost"),
    other.url.replace("http:", "https:"),
  ];
  for (const extension of [
    undefined,
    {},
    { inbox_uri: 7 },
    ...elsewhere.map((origin) => ({ inbox_uri: `${origin}/inbox` })),
  ]) {
    other.document.extensions = { "vxpprotocol.org/relationship": extension };
    refused(await other.requestConsent(), 400, "invalid_authorization_details", /inbox_uri/);
    ok(await other.requestConsent([capabilityEntry("loan-1")]));
  }
});

test("R4: the token response has the relationship and an agreement that says the same", async () => {
  const { granted, user, id } = await establish({
    limits: { max_per_day: 2, duration_seconds: HOUR },
  });
  const terms = { actions: [QUESTION, NOTICE], limits: { max_per_day: 2 } };
  const { agreement, expires_at } = granted;
  assert.deepEqual(granted, {
    relationship_id: id,
    state: "active",
    ...terms,
    expires_at,
    agreement,
  });

  const { iat, exp, jti, ...claims } = await agent.verify(agreement, AGREEMENT);
  assert.deepEqual(claims, {
    iss: edge.issuer,
    aud: agent.clientId,
    sub: user.sub,
    rel: id,
    ...terms,
  });
  assert.ok(Math.abs(iat - now()) < 60);
  assert.equal(exp, iat + HOUR);
  assert.equal(Date.parse(expires_at), exp * 1000);
  assert.match(jti, /\S/);
});

test("identifiers fit 128 URL-safe characters and do not link one customer's agents", async () => {
  const customer = "c".repeat(100);
  const first = await establish({ customer });
  const second = await establish({ customer, user: await (await newAgent()).user() });
  const { outbox_id, content } = ok(await first.send(), 201);
  for (const id of [first.id, first.decided.delegation_id, outbox_id, content.alert_id]) {
    assert.match(id, /^[\w-]{1,128}$/);
  }
  for (let start = "rel_".length; start + 8 <= first.id.length; start++) {
    assert.ok(!second.id.includes(first.id.slice(start, start + 8)));
  }
});

test("R5: after the key is rotated, the new one signs and old agreements still verify", async () => {
  const { granted, user, send } = await establish();
  const { d: _, ...retired } = JSON.parse(edge.secrets.VXP_RELATIONSHIP_KEYS).keys[0];
  const VXP_RELATIONSHIP_KEYS = JSON.stringify({ keys: [newSigningKey(), retired] });
  await edge.restart({ secrets: { VXP_RELATIONSHIP_KEYS } });

  await agent.verify(granted.agreement, AGREEMENT);
  ok(await send(), 201);
  const [{ jws }] = user.messages;
  await agent.verify(jws, "vxp-company-request+jwt");
  const { keys } = ok(await request(`${edge.issuer}/keys/relationship`));
  assert.deepEqual(
    [jws, granted.agreement].map((it) => decodeProtectedHeader(it).kid),
    keys.map(({ kid }) => kid),
  );
});
