// Each agent goes both to `vxp doctor` and to a real edge, which must agree.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, refused } from "../support/http.js";
import { startWorld } from "../support/world.js";
import { exited, newFolder } from "./vxp.js";

const { newAgent } = await startWorld();
const { vxp } = newFolder();

const serving = (answer) => (agent) => (agent.routes["/agent.json"] = () => answer(agent));
const saying = (members) => (agent) => Object.assign(agent.document, members);
const inLatin1 = ({ document }) =>
  new Response(Buffer.from(JSON.stringify({ ...document, client_name: "Ñandú" }), "latin1"), {
    headers: { "content-type": "application/json" },
  });

test("a sound agent passes, with a warning that it is on loopback", async () => {
  const agent = await newAgent({ alg: "RS256" });
  exited(
    await vxp(["doctor", agent.clientId]),
    0,
    /sign with RS256/,
    /inbox/,
    /warning .*loopback/,
  );
  ok(await agent.requestConsent());
});

for (const [reason, spoil] of [
  ["status", serving(({ url }) => Response.redirect(`${url}/moved`, 302))],
  ["status", (agent) => delete agent.routes["/jwks.json"]],
  ["media_type", serving(({ document }) => new Response(JSON.stringify(document)))],
  ["unreachable", serving(() => Response.error())],
  ["too_large", saying({ logo_uri: "x".repeat(70_000) })],
  ["client_id_mismatch", saying({ client_id: "https://other.example/agent.json" })],
  ["malformed", saying({ token_endpoint_auth_method: "none" })],
  ["malformed", serving(inLatin1)],
  ["url_refused", saying({ jwks_uri: "/jwks.json" })],
]) {
  test(`doctor and the edge both say ${reason}`, async () => {
    const agent = await newAgent();
    spoil(agent);
    const named = new RegExp(`\\(${reason}\\)`);
    exited(await vxp(["doctor", agent.clientId]), 1, named, /fault .*\n {9}\w/);
    refused(await agent.requestConsent(), 401, "invalid_client", named);
  });
}

test("an agent with no usable key and no inbox is told of both", async () => {
  const agent = await newAgent();
  delete agent.document.extensions;
  const { error_description } = refused(
    await agent.requestConsent(),
    400,
    "invalid_authorization_details",
  );
  agent.keys[0].use = "enc";
  const report = exited(await vxp(["doctor", agent.clientId]), 1, /none of its keys/, /2 faults/);
  assert.ok(report.includes(error_description), report);
});

test("a client_id that an edge would not fetch is not fetched", async () => {
  const agent = await newAgent();
  exited(await vxp(["doctor", `${agent.clientId}#me`]), 1, /has a fragment/, /only its domain/);
  assert.deepEqual(agent.hits, []);
});
