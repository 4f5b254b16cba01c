import assert from "node:assert/strict";
import { test } from "node:test";
import { newKey } from "../support/agent.js";
import { DAY } from "../support/clock.js";
import { ok, refused } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, newAgent, establish } = await startWorld();

test("jwt-bearer: a session is a one-hour DPoP token that inherits no delegation", async () => {
  const { user } = await establish({ capability: true });
  const answer = await user.session();
  const { access_token } = ok(answer);
  assert.deepEqual(answer.body, { access_token, token_type: "DPoP", expires_in: 3600 });
  assert.equal(answer.headers.get("cache-control"), "no-store");
});

test("the token endpoint names a wrong grant type, a wrong resource and a missing parameter", async () => {
  const user = await agent.user();
  const session = (form) => user.session({ form });
  refused(await session({ grant_type: "password" }), 400, "unsupported_grant_type");
  refused(await session({ grant_type: null }), 400, "invalid_request", /grant_type/);
  refused(await session({ assertion: null }), 400, "invalid_request", /assertion/);
  refused(await session({ grant_type: "refresh_token" }), 400, "invalid_request", /refresh_token/);
  refused(await session({ resource: edge.issuer }), 400, "invalid_target", /resource/);
  refused(
    await agent.requestConsent(undefined, { form: { resource: edge.issuer } }),
    400,
    "invalid_target",
  );
  ok(await session({ resource: null }));
});

test("refresh: a new token of the same delegation, for any DPoP key, again and again", async () => {
  const { user, tokens, path } = await establish({ capability: true });
  for (let round = 0; round < 2; round++) {
    user.key = await newKey();
    const refreshed = ok(await user.refresh(tokens));
    assert.equal(refreshed.refresh_token ?? tokens.refresh_token, tokens.refresh_token);
    assert.deepEqual(refreshed.authorization_details, tokens.authorization_details);
    ok(await user.call("GET", path));
  }
});

test("refresh: only with this agent's refresh token and a proof", async () => {
  const { user, tokens } = await establish();
  const stranger = await (await newAgent()).user(user.sub);
  refused(await stranger.refresh(tokens), 400, "invalid_grant");
  refused(await user.refresh({ refresh_token: tokens.access_token }), 400, "invalid_grant");
  refused(await user.refresh({ refresh_token: "unknown" }), 400, "invalid_grant");
  refused(await user.refresh(tokens, { headers: { dpop: null } }), 400, "invalid_dpop_proof");
  ok(await user.refresh(tokens));
});

test("a delegation lives as long as its relationship, and no longer than it must", async () => {
  const { user, tokens, send } = await establish({
    capability: true,
    limits: { duration_seconds: 60 * DAY },
  });
  await edge.advance(59 * DAY);
  assert.deepEqual(
    ok(await user.refresh(tokens)).authorization_details.map(({ identifier }) => identifier),
    ["relationship"],
    "capabilities last 30 days",
  );
  ok(await user.reply(ok(await send(), 201), "keep"));
  await edge.advance(2 * DAY);
  refused(await user.refresh(tokens), 400, "invalid_grant");
});

for (const kind of ["access_token", "refresh_token"]) {
  test(`R10, RFC 7009: revoking the ${kind} ends the delegation and its relationship`, async () => {
    const { user, tokens, path, send } = await establish();
    assert.deepEqual(ok(await agent.revoke(tokens[kind])), {});
    assert.partialDeepStrictEqual(ok(await company.get(path)), {
      state: "revoked",
      revoked: { by: "agente" },
    });
    refused(await send(), 403, "relationship_revoked");
    refused(await user.call("GET", path), 401, "invalid_token");
    refused(await user.refresh(tokens), 400, "invalid_grant");
    ok(await agent.revoke(tokens[kind]));

    ok(await user.session());
    assert.equal(ok(await user.call("GET", path)).state, "revoked");
  });
}

test("RFC 7009: an unknown token, a session or another agent's token ends nothing", async () => {
  const { user, tokens, path } = await establish();
  const stranger = await newAgent();
  ok(await agent.revoke("unknown"));
  ok(await agent.revoke(ok(await user.session()).access_token));
  ok(await stranger.revoke(tokens.refresh_token));
  ok(await stranger.revoke(tokens.access_token));
  refused(await agent.revoke("x", { form: { token: null } }), 400, "invalid_request", /token/);
  assert.equal(ok(await company.get(path)).state, "active");
});

test("R10: when the company ends a delegation, its token still tells the agent why", async () => {
  const { user, tokens, decided, path, send } = await establish();
  const question = ok(await send(), 201);
  const { delegation_id } = decided;
  assert.deepEqual(ok(await company.delete(`/delegations/${delegation_id}`)), {
    delegation_id,
    state: "revoked",
  });
  assert.partialDeepStrictEqual(ok(await user.call("GET", path)), {
    state: "revoked",
    revoked: { by: "empresa" },
  });
  refused(await user.reply(question, "keep"), 403, "relationship_revoked");
  refused(await send(), 403, "relationship_revoked");
  refused(await user.refresh(tokens), 400, "invalid_grant");
  ok(await company.delete(`/delegations/${delegation_id}`));
  refused(await company.delete("/delegations/dlg_unknown"), 404, "delegation_not_found");
});
