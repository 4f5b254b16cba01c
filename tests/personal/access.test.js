// Who gets in: the owner by the secret or a session, and assistants by OAuth or a token.

import assert from "node:assert/strict";
import { test } from "node:test";
import { auth } from "@modelcontextprotocol/client";
import { connectClient, relate, startLibrary } from "../mcp/world.js";
import { startAgent } from "./agent.js";

const CALLBACK = "https://assistant.example/callback";
const [library, agent] = [await startLibrary(), await startAgent()];
const { owner } = agent;

const post = (path, body, headers) =>
  fetch(agent.url + path, { method: "POST", body, headers: { connection: "close", ...headers } });
const mcpStatus = async (token) => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const accept = "application/json, text/event-stream";
  return (await post("/mcp", body, { ...headers, accept })).status;
};

/** Starts the official client's sign-in. `decide` is the owner's answer, and gives the callback's query. */
async function apply(name) {
  const kept = {};
  const provider = {
    redirectUrl: CALLBACK,
    clientMetadata: {
      client_name: name,
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: "none",
    },
    state: () => "the state",
    redirectToAuthorization: (url) => (kept.page = url),
  };
  for (const it of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    provider[`save${it}`] = (value) => (kept[it] = value);
    provider[it[0].toLowerCase() + it.slice(1)] = () => kept[it];
  }
  const serverUrl = agent.mcp;
  assert.equal(await auth(provider, { serverUrl }), "REDIRECT");
  const path = `/authorization${kept.page.search}`;
  const decide = async (allowed) =>
    new URL((await owner("POST", path, { allowed })).redirect_to).searchParams;
  const redeem = (query) =>
    auth(provider, { serverUrl, authorizationCode: query.get("code"), iss: query.get("iss") });
  return { provider, kept, path, decide, redeem, refresh: () => auth(provider, { serverUrl }) };
}

async function signIn(name) {
  const client = await apply(name);
  assert.equal(await client.redeem(await client.decide(true)), "AUTHORIZED");
  const { id } = (await agent.overview()).assistants.find((it) => it.name === name);
  return { ...client, id };
}

test("an assistant signs in, approves in its own form once trusted, and is shut out once removed", async (t) => {
  const { provider, kept, id, refresh } = await signIn("Quill");
  const elicit = () => ({ action: "accept", content: { decision: "approve" } });
  const tools = await connectClient(t, agent.mcp, { authProvider: provider, elicit });
  const side = await relate(library, tools);
  const question = await side.send();
  const choice = { id: (await tools.newest()).id, option: "keep" };
  assert.equal((await tools.call("answer", choice)).state, "needs_approval");
  assert.equal((await agent.overview()).approvals[0].assistant, "Quill");
  await owner("PUT", `/assistants/${id}`, { trusted: true });
  assert.equal((await tools.call("answer", choice)).state, "answered");
  assert.equal(await side.decisionOn(question), "keep");

  const first = kept.Tokens.access_token;
  await agent.restart();
  assert.equal(await refresh(), "AUTHORIZED");
  const { access_token, refresh_token } = kept.Tokens;
  assert.notEqual(access_token, first);
  assert.equal(await mcpStatus(access_token), 200);
  await owner("DELETE", `/assistants/${id}`);
  assert.equal(await mcpStatus(access_token), 401);
  const { client_id } = kept.ClientInformation;
  const form = new URLSearchParams({ grant_type: "refresh_token", refresh_token, client_id });
  assert.equal((await (await post("/oauth/token", form)).json()).error, "invalid_grant");
  assert.deepEqual((await agent.overview()).assistants, []);
});

test("only the owner can allow a sign-in, a no is passed on, and a code works once", async () => {
  const { path, kept, decide, redeem } = await apply("Nib");
  assert.equal((await owner("POST", path, { allowed: true }, {})).status, 401);
  assert.equal((await fetch(kept.page, { redirect: "manual" })).status, 200);
  const elsewhere = path.replace("assistant.example", "other.example");
  assert.match((await owner("GET", elsewhere)).error_description, /cannot sign in/);
  assert.partialDeepStrictEqual(Object.fromEntries(await decide(false)), {
    error: "access_denied",
    state: "the state",
    iss: agent.url,
  });
  const allowed = await decide(true);
  await redeem(allowed);
  await assert.rejects(redeem(allowed));
});

test("strangers' registrations are bounded, and push out no assistant that the owner allowed", async () => {
  const { refresh } = await signIn("Stylus");
  const body = JSON.stringify({ client_name: "x", redirect_uris: [CALLBACK] });
  const headers = { "content-type": "application/json" };
  const known = [];
  for (let count = 0; count < 60; count++) {
    known.push((await (await post("/oauth/register", body, headers)).json()).client_id);
  }
  const { path, kept } = await apply("Late");
  const statuses = await Promise.all(
    known.map(async (id) => {
      return (await owner("GET", path.replace(kept.ClientInformation.client_id, id))).status;
    }),
  );
  assert.ok(statuses.filter((status) => status === 200).length < 50);
  assert.equal((await owner("GET", path)).name, "Late");
  assert.equal(await refresh(), "AUTHORIZED");
});

test("an MCP token opens none of the owner's routes, and the owner's secret is no MCP token", async (t) => {
  const { id, token } = await owner("POST", "/assistants", { name: "Script" });
  const tools = await connectClient(t, agent.mcp, { token });
  const side = await relate(library, tools);
  const question = await side.send();
  const held = await tools.call("answer", { id: (await tools.newest()).id, option: "keep" });
  const approval = `/approvals/${new URL(held.approval_url).searchParams.get("approval")}`;
  assert.doesNotMatch(await (await fetch(held.approval_url)).text(), /Middlemarch/);

  const { access_token } = (await signIn("Pen")).kept.Tokens;
  const cookie = `vxp_owner_${new URL(agent.url).port}=${token}`;
  const bearers = [token, access_token].map((it) => ({ authorization: `Bearer ${it}` }));
  for (const headers of [{}, { cookie }, ...bearers]) {
    for (const call of [
      ["GET", "/overview", undefined],
      ["POST", approval, { decision: "approve" }],
      ["PUT", `/assistants/${id}`, { trusted: true }],
    ]) {
      assert.equal((await owner(...call, headers)).status, 401);
    }
  }
  assert.equal((await owner("POST", "/session", { secret: token }, {})).status, 401);
  assert.equal(await side.decisionOn(question), null);
  assert.equal(await mcpStatus(agent.secret), 401);
  assert.ok(!JSON.stringify(await agent.overview()).includes(token));
  await owner("DELETE", `/assistants/${id}`);
  assert.equal(await mcpStatus(token), 401);
});

test("a session is for the agent's own page, and ends with a lock or a new secret", async () => {
  await agent.restart();
  async function unlock() {
    const { headers } = await post("/owner/session", JSON.stringify({ secret: agent.secret }));
    assert.match(headers.get("set-cookie"), /HttpOnly; SameSite=Strict/);
    return { cookie: headers.get("set-cookie").split(";")[0] };
  }
  const status = async (headers) => (await owner("GET", "/overview", undefined, headers)).status;
  const [one, other] = [await unlock(), await unlock()];
  assert.equal(await status({ ...one, "sec-fetch-site": "same-site" }), 403);
  assert.equal(await status({ ...one, origin: "https://other.example" }), 403);
  await owner("DELETE", "/session", undefined, one);
  await agent.restart();
  assert.deepEqual([await status(one), await status(other)], [401, 200]);
  await agent.restart({ OWNER_SECRET: "another" });
  assert.equal(await status(other), 401);

  const guess = async (secret) => (await owner("POST", "/session", { secret }, {})).status;
  for (let count = 0; count < 10; count++) assert.equal(await guess("wrong"), 401);
  assert.equal(await guess("another"), 429);
});

test("the agent keeps the address at which its owner first used it, unless ORIGIN is set", async () => {
  const clientId = async () => {
    const elsewhere = agent.url.replace("127.0.0.1", "localhost");
    const document = await (await fetch(`${elsewhere}/agent.json`)).json();
    return document.client_id ?? document.error_description;
  };
  await agent.restart();
  assert.equal(await clientId(), `${agent.url}/agent.json`);
  await agent.restart({ ORIGIN: "https://agent.example/" });
  assert.equal(await clientId(), "https://agent.example/agent.json");
  await agent.restart({ ORIGIN: "agent.example" });
  assert.match(await clientId(), /ORIGIN, must be/);
  await agent.restart({ OWNER_SECRET: " " });
  assert.match(await clientId(), /OWNER_SECRET is not set/);
});

test("bad input gets a clear error, and a large body a refusal", async () => {
  await agent.restart();
  for (const [call, cause] of [
    [["POST", "/links", []], /^the body: /],
    [["POST", "/links/none/answer", { message_id: "1" }], /^decision: /],
    [["POST", "/approvals/none", { decision: "yes" }], /^decision: /],
    [["POST", "/assistants", { name: " " }], /^name: /],
    [["PUT", "/webhook", { url: "http://chat.example/hook" }], /https address/],
    [["GET", "/overview?history=many"], /^history/],
  ]) {
    const { status, error_description } = await owner(...call);
    assert.equal(status, 400);
    assert.match(error_description, cause);
  }
  assert.equal((await post("/oauth/register", "x".repeat(70_000))).status, 413);
});
