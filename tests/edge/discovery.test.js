import assert from "node:assert/strict";
import { test } from "node:test";
import { calculateJwkThumbprint } from "jose";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { ok, refused, request } from "../support/http.js";
import { CAPABILITY, NOTICE, OTHER_QUESTION, QUESTION } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, agent } = await startWorld();
const { origin, issuer } = edge;
const VXP_JSON = `${origin}/.well-known/vxp.json`;
const METADATA = `${origin}/.well-known/oauth-authorization-server/agents/v1`;
const KEY_SETS = ["keys/relationship", "keys/proof", "operator/keys"].map(
  (path) => `${issuer}/${path}`,
);
const ACTIONS = [QUESTION, OTHER_QUESTION, NOTICE];

test("vxp.json names the company, its issuer and what it offers", async () => {
  const document = ok(await request(VXP_JSON));
  assert.partialDeepStrictEqual(document, {
    protocol: "vxp",
    version: "0.1",
    status: "experimental",
    organization: { name: "Alder Library", domain: new URL(origin).host },
    issuer,
    endpoint: `${issuer}/vxp`,
    capabilities: [
      {
        id: CAPABILITY,
        effect: "write",
        access: "delegated",
        authorization_details_type: capabilityEntry().type,
      },
    ],
    vxp: {
      relationship: {
        authorization_details_type: relationshipEntry().type,
        company_initiated_actions: ACTIONS,
      },
    },
  });
  for (const forbidden of ["jwks_uri", "operator", "custody", "vxp_proof"]) {
    assert.equal(document[forbidden], undefined, forbidden);
  }
});

test("RFC 8414: a library finds the metadata of an issuer that has a path", async () => {
  const metadata = await agent.metadata();
  assert.partialDeepStrictEqual(metadata, {
    issuer,
    token_endpoint: `${issuer}/oauth/token`,
    device_authorization_endpoint: `${issuer}/oauth/device`,
    revocation_endpoint: `${issuer}/oauth/revoke`,
    token_endpoint_auth_methods_supported: ["private_key_jwt"],
    dpop_signing_alg_values_supported: ["ES256"],
    vxp_relationship: { version: "0.1", jwks_uri: KEY_SETS[0], company_initiated_actions: ACTIONS },
    vxp_proof: {
      company: issuer,
      domains: [new URL(origin).host],
      jwks_uri: KEY_SETS[1],
      operator: { jwks_uri: KEY_SETS[2] },
    },
  });
  assert.deepEqual(metadata.grant_types_supported.toSorted(), [
    "refresh_token",
    "urn:ietf:params:oauth:grant-type:device_code",
    "urn:ietf:params:oauth:grant-type:jwt-bearer",
  ]);
  assert.deepEqual(metadata.token_endpoint_auth_signing_alg_values_supported.toSorted(), [
    "ES256",
    "PS384",
    "RS256",
  ]);
  assert.deepEqual(metadata.authorization_details_types_supported.toSorted(), [
    capabilityEntry().type,
    relationshipEntry().type,
  ]);
  assert.equal(metadata.jwks_uri, undefined);
});

test("R5: each key set has its own public key, named by its thumbprint", async () => {
  const kids = new Set();
  for (const url of KEY_SETS) {
    const [key, ...others] = ok(await request(url)).keys;
    const kid = await calculateJwkThumbprint(key);
    assert.deepEqual(key, {
      kty: "EC",
      crv: "P-256",
      x: key.x,
      y: key.y,
      kid,
      alg: "ES256",
      use: "sig",
    });
    assert.deepEqual(others, []);
    kids.add(kid);
  }
  assert.equal(kids.size, KEY_SETS.length);
});

test("public documents allow cross-origin reads, and the company's API does not", async () => {
  const allowed = async (url) =>
    (await request(url, { headers: { origin: agent.url } })).headers.get(
      "access-control-allow-origin",
    );
  for (const url of [VXP_JSON, METADATA, ...KEY_SETS]) assert.equal(await allowed(url), "*", url);
  assert.equal(await allowed(`${issuer}/company/v1/customers/someone/relationships`), null);
});

test("forwarding headers change no published URL", async () => {
  const headers = {
    "x-forwarded-host": "other.example",
    "x-forwarded-proto": "https",
    forwarded: "host=other.example",
  };
  for (const url of [VXP_JSON, METADATA]) {
    assert.deepEqual(ok(await request(url, { headers })), ok(await request(url)));
  }
});

test("a proxy may strip the issuer's path", async () => {
  assert.deepEqual(
    ok(await request(`${origin}/keys/relationship`)),
    ok(await request(KEY_SETS[0])),
  );
});

test("an unknown path is 404 and a wrong method is 405", async () => {
  refused(await request(`${issuer}/nothing`), 404, "not_found");
  refused(
    await request(`${origin}/.well-known/oauth-authorization-server/other`),
    404,
    "not_found",
  );
  refused(await request(`${issuer}/oauth/token`), 405, "method_not_allowed");
  refused(await request(VXP_JSON, { method: "POST" }), 405, "method_not_allowed");
});
