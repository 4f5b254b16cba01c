// Every URL here points at a mock that the test started, so a broken guard shows as a hit on it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, refused, request } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, company, newAgent, establish } = await startWorld();

const redirect = (location) => new Response(null, { status: 307, headers: { location } });

async function authenticateAs(agent, clientId, aud = edge.issuer) {
  const body = new URLSearchParams({
    client_id: clientId,
    client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    client_assertion: await agent.assertion({ iss: clientId, sub: clientId, aud }),
    token: "unknown",
  });
  return request(`${edge.issuer}/oauth/revoke`, { method: "POST", body });
}

const misspellings = (url) => [
  url.replace("://", "://name:secret@"),
  url.replace("http:", "ftp:"),
  url.replace("http://", "//"),
  `${url}#fragment`,
  ` ${url}`,
  `${url}?${"x".repeat(2000)}`,
];

test("invariant 6: a client_id that fails the guard is never fetched", async () => {
  const agent = await newAgent();
  for (const clientId of misspellings(agent.clientId)) {
    refused(await authenticateAs(agent, clientId), 401, "invalid_client", /url_refused/);
  }
  assert.deepEqual(agent.hits, []);
});

test("invariant 6: a jwks_uri that fails the guard is never fetched", async () => {
  const agent = await newAgent();
  for (const url of misspellings(agent.document.jwks_uri)) {
    agent.document.jwks_uri = url;
    refused(await agent.requestConsent(), 401, "invalid_client", /url_refused/);
  }
  assert.ok(!agent.hits.includes("/jwks.json"));
});

test("invariant 6: an inbox_uri that fails the guard gets no relationship", async () => {
  const agent = await newAgent();
  for (const inbox_uri of misspellings(`${agent.url}/inbox`)) {
    agent.document.extensions["vxpprotocol.org/relationship"] = { inbox_uri };
    refused(await agent.requestConsent(), 400, "invalid_authorization_details", /inbox_uri/);
  }
});

for (const path of ["/agent.json", "/jwks.json"]) {
  test(`invariant 6: a redirect from ${path} is not followed`, async () => {
    const agent = await newAgent();
    Object.assign(agent.routes, { "/moved": agent.routes[path], [path]: () => redirect("/moved") });
    refused(await agent.requestConsent(), 401, "invalid_client", /status/);
    assert.ok(!agent.hits.includes("/moved"));
  });
}

test("invariant 6: a redirect from the inbox is not followed", async () => {
  const agent = await newAgent();
  const { user, send } = await establish({ user: await agent.user() });
  user.inbox = () => redirect("/moved");
  assert.partialDeepStrictEqual(ok(await send(), 201), {
    delivery: "fallido",
    http: 307,
    failure: { code: "inbox_refused" },
  });
  assert.ok(!agent.hits.includes("/moved"));
});

test("invariant 6: an agent's server being down never blocks a revocation", async () => {
  const agent = await newAgent();
  const viaToken = await establish({ user: await agent.user() });
  const viaRoute = await establish({ user: await agent.user() });
  const byCompany = await establish({ user: await agent.user() });
  for (const path of Object.keys(agent.routes)) agent.routes[path] = () => Response.error();
  await edge.restart();
  await edge.advance(24 * 3600);

  ok(await agent.revoke(viaToken.tokens.refresh_token));
  ok(await viaRoute.user.session());
  ok(await viaRoute.user.call("DELETE", viaRoute.path));
  ok(await company.delete(byCompany.path));
  for (const { path } of [viaToken, viaRoute, byCompany]) {
    assert.equal(ok(await company.get(path)).state, "revoked");
  }
});

test("invariant 6: only the development setting allows loopback", async () => {
  const issuer = "https://vxp.alder.example/agents/v1";
  const backend = { ...edge.config.backend, binding: "BACKEND" };
  await edge.restart({ config: { issuer, backend, development: undefined } });
  const agent = await newAgent();
  for (const host of ["127.0.0.1", "localhost", "2130706433"]) {
    for (const scheme of ["http", "https"]) {
      const clientId = `${scheme}://${host}:${new URL(agent.url).port}/agent.json`;
      refused(await authenticateAs(agent, clientId, issuer), 401, "invalid_client", /url_refused/);
    }
  }
  assert.deepEqual(agent.hits, []);
});

test("invariant 6: a stored inbox_uri passes the guard again before each delivery", async () => {
  await edge.restart();
  const { user, send } = await establish();
  const backend = { ...edge.config.backend, binding: "BACKEND" };
  const issuer = "https://vxp.alder.example/agents/v1";
  await edge.restart({ config: { issuer, backend, development: undefined } });
  assert.deepEqual([ok(await send(), 201).attempts[0].error, user.messages], ["unreachable", []]);
});
