import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { newKey, published } from "../support/agent.js";
import { MINUTE } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, newAgent, establish } = await startWorld();

const served = (body, type, status) =>
  new Response(body, { status, headers: { "content-type": type } });
const challenge = () => served("<h1>Are you human?</h1>", "text/html", 403);
const keyFetches = (agent) => agent.hits.filter((path) => path === "/jwks.json").length;

const FAILURES = {
  timeout: () => new Promise(() => {}),
  unreachable: () => Response.error(),
  status: () => new Response(null, { status: 404 }),
  too_large: (document) => Response.json({ ...document, padding: "x".repeat(65 * 1024) }),
  media_type: (document) => served(JSON.stringify(document), "text/plain"),
  malformed: () => served("{", "application/json"),
  client_id_mismatch: (document) =>
    Response.json({ ...document, client_id: `${document.client_id}?2` }),
};

describe("a document that cannot be read", { concurrency: true }, () => {
  for (const [reason, answer] of Object.entries(FAILURES)) {
    test(`${reason} is named to the agent and in the log`, async () => {
      const agent = await newAgent();
      agent.routes["/agent.json"] = () => answer(agent.document);
      refused(await agent.requestConsent(), 401, "invalid_client", new RegExp(reason));
      await edge.logged(reason, agent.url);
    });
  }

  test("invariant 6: a body that starts and never ends is a timeout too", async () => {
    const agent = await newAgent();
    const stalled = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from("{")) });
    agent.routes["/agent.json"] = () => served(stalled, "application/json");
    refused(await agent.requestConsent(), 401, "invalid_client", /timeout/);
  });
});

test("a wrong media type is quoted, and JSON with a charset is accepted", async () => {
  const agent = await newAgent();
  agent.routes["/agent.json"] = () => served(JSON.stringify(agent.document), "text/plain");
  refused(await agent.requestConsent(), 401, "invalid_client", /text\/plain/);
  agent.routes["/agent.json"] = () =>
    served(JSON.stringify(agent.document), "application/json; charset=utf-8");
  ok(await agent.requestConsent());
});

test("a large web page is named by its status or its media type, not its size", async () => {
  const agent = await newAgent();
  for (const [status, cause] of [
    [404, /404/],
    [200, /text\/html/],
  ]) {
    agent.routes["/agent.json"] = () => served("<p>".repeat(30_000), "text/html", status);
    refused(await agent.requestConsent(), 401, "invalid_client", cause);
  }
});

test("members that are not used are ignored, whatever they hold", async () => {
  const agent = await newAgent();
  Object.assign(agent.document, {
    logo_uri: 7,
    redirect_uris: null,
    grant_types: "x",
    new_idea: {},
  });
  agent.document.extensions["other.example/extension"] = [1];
  ok(await agent.requestConsent());
});

test("keys may be inside the document", async () => {
  const agent = await newAgent();
  Object.assign(agent.document, { jwks_uri: undefined, jwks: { keys: agent.keys } });
  await establish({ user: await agent.user() });
  assert.equal(keyFetches(agent), 0);
});

test("a key whose x lost its leading zero is refused for that coordinate's length", async () => {
  const agent = await newAgent();
  const [key] = agent.keys;
  agent.keys = [{ ...key, x: Buffer.from(key.x, "base64url").subarray(1).toString("base64url") }];
  refused(await agent.requestConsent(), 401, "invalid_client", /x has a length of 31 bytes/);
});

test("a document needs private_key_jwt and keys", async () => {
  for (const [member, value] of [
    ["token_endpoint_auth_method", "none"],
    ["jwks_uri", undefined],
  ]) {
    const agent = await newAgent();
    agent.document[member] = value;
    refused(await agent.requestConsent(), 401, "invalid_client", new RegExp(member));
  }
});

test("keys are cached for five minutes, so a withdrawn key then stops working", async () => {
  const agent = await newAgent();
  const user = await agent.user();
  ok(await user.session());
  agent.keys = [published(await newKey())];
  ok(await user.session());
  assert.deepEqual(agent.hits, ["/agent.json", "/jwks.json"]);

  await edge.advance(5 * MINUTE + 1);
  refused(await user.session(), 401, "invalid_client");
});

test("a rotated key causes one refetch, then success", async () => {
  const agent = await newAgent();
  const user = await agent.user();
  ok(await user.session());
  agent.key = await newKey();
  agent.keys = [published(agent.key)];
  ok(await user.session());
  ok(await user.session());
  assert.equal(keyFetches(agent), 2);
});

test("100 unknown kids in a minute cause one fetch at most", async () => {
  const agent = await newAgent();
  const user = await agent.user();
  ok(await user.session());
  const key = await newKey();
  const unknown = async (index) =>
    user.session({
      form: { client_assertion: await agent.assertion({}, { key, kid: `kid-${index}` }) },
    });
  const answers = [...(await atOnce(50, unknown)), ...(await atOnce(50, unknown))];
  assert.deepEqual(tally(answers), { "401 invalid_client": 100 });
  assert.ok(keyFetches(agent) <= 2, `${keyFetches(agent)} fetches`);
  ok(await user.session());

  await edge.advance(MINUTE + 1);
  agent.key = key;
  agent.keys = [published(key)];
  ok(await user.session());
});

test("behind a bot challenge, live agreements go on, a new request fails, and the failure is not cached", async () => {
  const agent = await newAgent();
  const { user, tokens, send } = await establish({ user: await agent.user() });
  const { routes } = agent;
  agent.routes = { ...routes, "/agent.json": challenge, "/jwks.json": challenge };
  await edge.restart();
  await edge.advance(120 * MINUTE);

  ok(await user.refresh(tokens));
  ok(await user.session());
  ok(await user.reply(ok(await send(), 201), "keep"));
  refused(await agent.requestConsent(), 401, "invalid_client", /status/);

  agent.routes = routes;
  ok(await agent.requestConsent());
});

/** The route answers 503 this many times, and then as before. */
function failAtFirst(agent, path, times) {
  const usual = agent.routes[path];
  agent.routes[path] = () => (times-- > 0 ? new Response(null, { status: 503 }) : usual());
}

test("300 first consents at once share a few fetches, and one 503 fails none", async () => {
  const agent = await newAgent();
  await agent.metadata();
  failAtFirst(agent, "/agent.json", 1);
  assert.deepEqual(tally(await atOnce(300, () => agent.requestConsent())), { 200: 300 });
  assert.ok(agent.hits.length <= 30, `${agent.hits.length} fetches`);
});

test("while an agent's server is down, a new request uses a fresh copy, but not an old one", async () => {
  const agent = await newAgent();
  ok(await agent.requestConsent());
  failAtFirst(agent, "/jwks.json", Infinity);
  ok(await agent.requestConsent());
  await edge.advance(5 * MINUTE + 1);
  refused(await agent.requestConsent(), 401, "invalid_client", /503/);
});

test("a server that refuses the edge fails the next new request at once", async () => {
  const agent = await newAgent();
  await establish({ user: await agent.user() });
  agent.routes["/agent.json"] = challenge;
  refused(await agent.requestConsent(), 401, "invalid_client", /403/);
});

test("an approved agent's withdrawn key also stops working after five minutes", async () => {
  const agent = await newAgent();
  const { user } = await establish({ user: await agent.user() });
  agent.keys = [published(await newKey())];
  await edge.advance(4 * MINUTE + 20);
  ok(await user.session());
  await edge.advance(41);
  refused(await user.session(), 401, "invalid_client");
});
