// Poppy §3 and §4: discovery, sessions and sign-in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR, now } from "../support/clock.js";
import { ok, refused, request } from "../support/http.js";
import { message, newKey } from "./agent.js";
import { startPoppyWorld } from "./world.js";

const world = await startPoppyWorld();
const { agent, company, edge, origin, signIn } = world;
const hello = { message: message("Hello") };

test("the domain leads to the conversation, and nothing of VXP is a scope", async () => {
  const answer = await request(`${origin}/.well-known/poppy.json`);
  const { protocol_version, organization, auth, agent: conversations, extensions } = ok(answer);
  assert.equal(answer.headers.get("access-control-allow-origin"), "*");
  assert.deepEqual([protocol_version, extensions], ["1.0", undefined]);
  assert.deepEqual(organization, { name: "Alder Library", domain: new URL(origin).host });
  assert.equal(auth.issuer, ok(await request(`${origin}/.well-known/vxp.json`)).issuer);
  assert.deepEqual(Object.keys(auth.scopes), ["account"]);
  assert.match(conversations.protocols[0].description, /Alder Library/);

  const resource = ok(await request(`${origin}/.well-known/oauth-protected-resource`));
  assert.deepEqual([resource.resource, resource.authorization_servers], [origin, [edge.issuer]]);
  const { protected_resources, scopes_supported, grant_types_supported } = agent.metadata;
  assert.deepEqual([protected_resources, scopes_supported], [[origin], ["account"]]);
  assert.ok(grant_types_supported.includes("refresh_token"));
  const own = `${origin}/.well-known/oauth-protected-resource${new URL(agent.endpoint).pathname}`;
  assert.equal((await request(own)).status, 404);
});

test("any 1.x is spoken, and nothing else", async () => {
  const post = (version) => agent.user().post("", hello, { headers: { "poppy-version": version } });
  ok(await post("1.1"), 201);
  for (const version of [null, "0.2", "2.0", "1", "1.", "1.0.0", "one"]) {
    refused(await post(version), 400, "version_unsupported");
  }
});

test("each fault of a session is refused by name", async () => {
  const stranger = await newKey();
  const delegation = (claims) => ({ delegation: { claims } });
  for (const [changes, cause] of [
    [{ headers: { "poppy-session": null } }, /missing/],
    [{ headers: { "poppy-session": "a.b" } }, /three base64url/],
    [{ header: { typ: "JWT" } }, /typ must be poppy-session/],
    [{ header: { poppy_dlg: undefined } }, /poppy_dlg: it is missing/],
    [{ header: { kid: stranger.kid } }, /thumbprint/],
    [{ key: stranger }, /signature/],
    [{ key: agent.key, header: { kid: agent.key.kid } }, /thumbprint/],
    [{ key: await newKey("PS384") }, /alg/],
    [{ claims: { aud: origin } }, /aud must be/],
    [{ claims: { aud: [edge.issuer] } }, /expected a string/],
    [{ claims: { htm: "GET" } }, /htm must be POST/],
    [{ claims: { htu: `${agent.endpoint}/other` } }, /htu must be/],
    [{ claims: { iat: now() - HOUR } }, /iat is/],
    [{ claims: { iat: now() + HOUR } }, /iat is/],
    [{ claims: { ath: "abc" } }, /ath must be absent/],
    [{ claims: { sid: "not an id" } }, /sid must be/],
    [{ claims: { sub: "" } }, /sub must be/],
    [{ claims: { jti: undefined } }, /jti/],
    [{ claims: { iss: "not a URL" } }, /client_id/],
    [{ delegation: { key: stranger } }, /poppy_dlg: its signature/],
    [{ delegation: { key: await newKey("RS256") } }, /poppy_dlg: its alg/],
    [{ delegation: { header: { typ: "JWT" } } }, /typ must be poppy-delegation/],
    [{ delegation: { header: { kid: "unknown" } } }, /no published key/],
    [delegation({ iss: `${agent.clientId}/other` }), /iss must be/],
    [delegation({ iat: now() - HOUR, exp: now() - 1 }), /not valid at/],
    [delegation({ exp: now() + DAY + HOUR }), /24 hours/],
    [delegation({ cnf: { jwk: { ...agent.sessionKey.jwk, d: "AA" } } }), /public key/],
  ]) {
    refused(await agent.user().post("", hello, changes), 400, "invalid_session", cause);
  }
});

test("a session header is good for one post", async () => {
  const headers = await agent.user().headers("POST", agent.endpoint);
  const post = (id) =>
    request(agent.endpoint, { method: "POST", headers, body: JSON.stringify({ id, ...hello }) });
  ok(await post("first"), 201);
  refused(await post("second"), 400, "invalid_session", /jti has been used/);
});

test("an agent's keys must be on its own domain", async () => {
  const elsewhere = (url) => ({ jwks_uri: `${url.replace("127.0.0.1", "localhost")}/keys` });
  const other = await world.newAgent({ document: elsewhere });
  refused(await other.user().post("", hello), 400, "invalid_session", /jwks_uri/);
  refused(await other.startSignIn(), 401, "invalid_client", /jwks_uri/);
});

test("an agent with a PS384 key signs in and talks, and an unknown refresh token is invalid_grant", async () => {
  const other = await world.newAgent({ alg: "PS384" });
  refused(await other.refresh({ refresh_token: "unknown" }), 400, "invalid_grant");
  refused(await agent.refresh({ refresh_token: "unknown" }), 400, "invalid_grant");
  refused(await agent.redeem({ device_code: "unknown" }), 400, "invalid_grant");
  const { user } = await signIn({ user: other.user() });
  ok(await user.post("", hello), 201);
});

test("a sign-in needs the published scope, and a resource that is served", async () => {
  for (const scope of [null, "orders", "account orders"]) {
    refused(await agent.startSignIn({ scope }), 400, "invalid_scope");
  }
  refused(await agent.startSignIn({ resource: `${origin}/other` }), 400, "invalid_target");
  const device = ok(await agent.startSignIn({ resource: origin }));
  refused(await agent.redeem(device), 400, "authorization_pending");
});

test("the person sees what a sign-in grants, and it grants no relationship", async () => {
  const [device, customer] = [ok(await agent.startSignIn()), world.newCustomer()];
  const { prompt } = ok(await company.view(device.user_code, customer.id));
  assert.equal(prompt.relationship, null);
  assert.match(prompt.capabilities.lines[0].text, /^Talk with Alder Library/);
  ok(await company.decide(device.user_code, customer.id));
  const { access_token, refresh_token, ...rest } = ok(await agent.redeem(device));
  assert.ok(access_token && refresh_token);
  assert.deepEqual(rest, { token_type: "Bearer", expires_in: HOUR, scope: "account" });
  assert.deepEqual(
    ok(await company.get(`/customers/${customer.id}/relationships`)).relationships,
    [],
  );
});

test("a declined sign-in is access_denied", async () => {
  const device = ok(await agent.startSignIn());
  ok(await company.decide(device.user_code, world.newCustomer().id, { approved: false }));
  refused(await agent.redeem(device), 400, "access_denied");
});

test("a token that is bound to a key needs its proof", async () => {
  const { user } = await signIn({ dpopKey: await newKey() });
  assert.equal(user.tokens.token_type, "DPoP");
  ok(await user.post("", hello), 201);
  const asBearer = user.but({ tokens: { ...user.tokens, token_type: "Bearer" } });
  refused(await asBearer.post("", hello), 401, "invalid_token");
  for (const dpopKey of [undefined, await newKey()]) {
    const answer = await user.but({ dpopKey }).post("", hello);
    refused(answer, 401, "invalid_dpop_proof");
    assert.match(answer.headers.get("www-authenticate"), /^DPoP error="invalid_dpop_proof"/);
  }
});

test("a token serves only its own agent, session and profile", async () => {
  const { user } = await signIn();
  const thief = (await world.newAgent()).user({ tokens: user.tokens });
  refused(await thief.post("", hello), 400, "invalid_session", /not issued to iss/);
  refused(
    await user.post("", hello, { claims: { ath: undefined } }),
    400,
    "invalid_session",
    /ath/,
  );

  const headers = { authorization: `DPoP ${user.tokens.access_token}` };
  refused(await request(`${edge.endpoint}/relationships/x`, { headers }), 401, "invalid_token");
  const tokens = { ...(await world.native.establish()).tokens, token_type: "Bearer" };
  refused(await user.but({ tokens }).post("", hello), 401, "invalid_token");
  const { refresh_token } = user.tokens;
  const forNative = { grant_type: "refresh_token", refresh_token, resource: edge.endpoint };
  refused(await agent.token(forNative), 400, "invalid_target");
});

test("refreshing keeps the grant, and revoking it leaves the session signed out", async () => {
  const { user, conversation, path } = await world.establish();
  await edge.advance(HOUR);
  const expired = await conversation.read();
  refused(expired, 401, "invalid_token");
  assert.match(expired.headers.get("www-authenticate"), /^Bearer error="invalid_token"/);
  user.tokens = ok(await agent.refresh(user.tokens));
  assert.equal((await conversation.say("alert me")).type, "relationship");

  ok(await agent.oauth("revocation", { token: user.tokens.refresh_token }));
  const { state, revoked } = ok(await company.get(path));
  assert.deepEqual([state, revoked.by], ["revoked", "agente"]);
  refused(await conversation.read(), 401, "invalid_token");
  refused(await agent.refresh(user.tokens), 400, "invalid_grant");
  ok(await user.but({ tokens: undefined }).post("", hello), 201);
});

test("switched off, nothing of Poppy is served", async () => {
  await edge.restart({ config: { poppy: {} } });
  refused(await request(`${origin}/.well-known/poppy.json`), 404, "not_found");
  refused(await request(`${origin}/.well-known/oauth-protected-resource`), 404, "not_found");
  refused(await agent.user().post("", hello), 404, "not_found");
  refused(await agent.startSignIn(), 400, "invalid_request", /authorization_details/);
});
