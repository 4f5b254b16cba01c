import assert from "node:assert/strict";
import { test } from "node:test";
import { UnsecuredJWT, decodeJwt } from "jose";
import * as openid from "openid-client";
import { newKey, published, relationshipEntry } from "../support/agent.js";
import { now } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, newAgent, approve, establish } = await startWorld();
const user = await agent.user();
const presenting = (client_assertion) => ({ form: { client_assertion } });

const ENDPOINTS = {
  token: (changes) => user.session(changes),
  device: (changes) => agent.requestConsent(undefined, changes),
  revocation: (changes) => agent.revoke("unknown", changes),
};

for (const alg of ["ES256", "RS256", "PS384"]) {
  test(`private_key_jwt: an agent with only an ${alg} key gets a relationship`, async () => {
    const other = await newAgent({ alg });
    const { granted } = await establish({ user: await other.user() });
    assert.equal(decodeJwt(granted.agreement).aud, other.clientId);
  });
}

test("among RSA, P-256 and unusable keys the right one is chosen, with or without a kid", async () => {
  const other = await newAgent();
  const keys = [await newKey("RS256"), await newKey("PS384"), other.key];
  other.keys = [published(await newKey("Ed25519")), { kty: "future" }, ...keys.map(published)];
  for (const key of keys) {
    for (const header of [{ key }, { key, kid: undefined }]) {
      ok(await other.requestConsent(undefined, presenting(await other.assertion({}, header))));
    }
  }
});

for (const [name, call] of Object.entries(ENDPOINTS)) {
  test(`${name} endpoint: aud is the issuer alone, and a refusal says so`, async () => {
    const withAudience = async (aud) => call(presenting(await agent.assertion({ aud })));
    ok(await withAudience(edge.issuer));
    for (const aud of [
      `${edge.issuer}/oauth/token`,
      [edge.issuer, "https://other.example"],
      undefined,
    ]) {
      const { error_description } = refused(await withAudience(aud), 401, "invalid_client", /aud/);
      if (aud) assert.ok(error_description.includes(edge.issuer), error_description);
    }
  });

  test(`${name} endpoint: a client that does not authenticate is refused`, async () => {
    refused(await call(presenting(null)), 401, "invalid_client", /client_assertion/);
    refused(await call({ form: { client_assertion_type: "password" } }), 401, "invalid_client");
    const forged = await agent.assertion({}, { key: await newKey(), kid: agent.key.kid });
    refused(await call(presenting(forged)), 401, "invalid_client", /signature/);
  });
}

const FAULTS = {
  "another iss": [() => ({ iss: `${agent.url}/other.json` }), /iss|client_id/],
  "no exp": [() => ({ exp: undefined }), /exp/],
  "an exp in the past": [() => ({ iat: now() - 400, exp: now() - 200 }), /exp/],
  "a life over 300 s": [() => ({ iat: now() - 5, exp: now() + 300 }), /300/],
  "an iat far ahead": [() => ({ iat: now() + 200, exp: now() + 260 }), /iat/],
  "an nbf far ahead": [() => ({ nbf: now() + 200, exp: now() + 260 }), /nbf/],
  "no jti": [() => ({ jti: undefined }), /jti/],
  "another aud": [() => ({ aud: "https://other.example" }), /aud/],
};

for (const [fault, [claims, cause]] of Object.entries(FAULTS)) {
  test(`an assertion with ${fault} is invalid_client for the agent and invalid_grant for the person`, async () => {
    refused(
      await user.session(presenting(await agent.assertion(claims()))),
      401,
      "invalid_client",
      cause,
    );
    const assertion = await user.assertion(claims());
    refused(await user.session({ form: { assertion } }), 400, "invalid_grant", cause);
  });
}

test("an assertion may live 300 s and come from a clock 45 s ahead", async () => {
  const iat = now() + 45;
  ok(await user.session(presenting(await agent.assertion({ iat, exp: iat + 300 }))));
});

test("the two kinds of assertion do not stand in for each other", async () => {
  refused(await user.session(presenting(await user.assertion())), 401, "invalid_client", /sub/);
  refused(
    await user.session({ form: { assertion: await agent.assertion() } }),
    400,
    "invalid_grant",
    /sub/,
  );
});

test("a user assertion must be signed by the agent that authenticated", async () => {
  const assertion = await user.assertion({}, { key: await newKey(), kid: agent.key.kid });
  refused(await user.session({ form: { assertion } }), 400, "invalid_grant", /signature/);
});

test("alg none and HS256 are refused", async () => {
  const unsigned = new UnsecuredJWT(decodeJwt(await agent.assertion())).encode();
  const key = {
    alg: "HS256",
    kid: agent.key.kid,
    privateKey: Buffer.from(JSON.stringify(agent.keys[0])),
  };
  for (const assertion of [unsigned, await agent.assertion({}, { key })]) {
    refused(await user.session(presenting(assertion)), 401, "invalid_client", /alg/);
  }
});

test("a client assertion is used once, across endpoints and at the same moment", async () => {
  const changes = presenting(await agent.assertion());
  assert.deepEqual(tally(await atOnce(8, () => user.session(changes))), {
    200: 1,
    "401 invalid_client": 7,
  });
  for (const call of Object.values(ENDPOINTS))
    refused(await call(changes), 401, "invalid_client", /jti/);
});

test("a user assertion is used once", async () => {
  const form = { assertion: await user.assertion() };
  ok(await user.session({ form }));
  refused(await user.session({ form }), 400, "invalid_grant", /jti/);
});

test("openid-client, which sends one user assertion with every poll, gets its relationship", async () => {
  const config = await openid.discovery(
    new URL(edge.issuer),
    agent.clientId,
    undefined,
    openid.PrivateKeyJwt({ key: agent.key.privateKey, kid: agent.key.kid }),
    { algorithm: "oauth2", execute: [openid.allowInsecureRequests] },
  );
  const resource = edge.endpoint;
  const authorization_details = JSON.stringify([relationshipEntry()]);
  const device = await openid.initiateDeviceAuthorization(config, {
    resource,
    authorization_details,
  });

  const statuses = [];
  config[openid.customFetch] = async (...request) => {
    const response = await fetch(...request);
    if (statuses.push(response.status) === 2) ok(await company.decide(device.user_code, "slow"));
    // The edge's clock does the waiting between polls.
    await edge.advance(device.interval);
    return response;
  };
  const tokens = await openid.pollDeviceAuthorizationGrant(
    config,
    { ...device, interval: 0.01 },
    { resource, assertion: await user.assertion() },
    { DPoP: openid.getDPoPHandle(config, user.key) },
  );
  assert.deepEqual(statuses, [400, 400, 200]);
  assert.equal(tokens.relationships.length, 1);
});

test("a user assertion redeems one device code, also when the response was lost", async () => {
  const [first, second] = await atOnce(2, () => approve({ user }));
  const form = { assertion: await user.assertion() };
  ok(await user.redeem(first.device, { form }));
  for (let call = 0; call < 2; call++)
    refused(await user.redeem(second.device, { form }), 400, "invalid_grant", /jti/);
  refused(await user.session({ form }), 400, "invalid_grant", /jti/);
  ok(await user.redeem(first.device, { form }));
  ok(await user.redeem(second.device));
});

test("a replayed client assertion redeems and revokes nothing", async () => {
  const used = presenting(await agent.assertion());
  ok(await user.session(used));
  const { device, customer } = await approve({ user });
  refused(await user.redeem(device, used), 401, "invalid_client", /jti/);
  assert.doesNotMatch(
    JSON.stringify(ok(await company.get(`/customers/${customer}/relationships`))),
    /rel_/,
  );
  const tokens = ok(await user.redeem(device));
  refused(await agent.revoke(tokens.refresh_token, used), 401, "invalid_client", /jti/);
  ok(await user.refresh(tokens));
});

test("one agent cannot use up another's jti", async () => {
  const other = await newAgent();
  const claims = { jti: "the-same-in-both-agents" };
  ok(await other.requestConsent(undefined, presenting(await other.assertion(claims))));
  ok(await agent.requestConsent(undefined, presenting(await agent.assertion(claims))));
});

test("a used assertion is remembered for as long as it is valid", async () => {
  const iat = now() + 55;
  const changes = presenting(await agent.assertion({ iat, exp: iat + 300 }));
  ok(await user.session(changes));
  await edge.advance(330);
  refused(await user.session(changes), 401, "invalid_client");
});
