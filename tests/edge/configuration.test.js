import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, refused, request } from "../support/http.js";
import { startWorld } from "../support/world.js";

const { edge, company, establish } = await startWorld();
const [question, , notice] = edge.config.actions;
const discover = () => request(`${edge.origin}/.well-known/vxp.json`);

const MISTAKES = [
  [{ issuer: undefined }, /issuer/],
  [{ issuer: `${edge.issuer}/` }, /issuer: write it as/],
  [{ development: undefined }, /issuer: .*development\.allow_loopback/],
  [{ celings: {} }, /celings/],
  [{ ceilings: { max_per_day: "ten" } }, /ceilings\.max_per_day/],
  [{ company: { name: "Alder Library", time_zone: "Middle/Earth" } }, /company\.time_zone/],
  [{ actions: [notice, { ...question, options: [] }] }, /actions\[1\]\.options/],
  [{ actions: [{ ...notice, wording: { es: "Avisar" } }] }, /actions\[0\]\.wording/],
];

for (const [config, field] of MISTAKES) {
  test(`a mistake stops the Worker at start and names ${field.source.replaceAll("\\", "")}`, async () => {
    await assert.rejects(edge.restart({ config }), field);
  });
}

test("missing secrets give 503, and the log names them", async () => {
  await edge.restart({ secrets: { VXP_SEALING_KEY: null, VXP_API_KEYS: null } });
  refused(await discover(), 503, "temporarily_unavailable");
  refused(await company.get("/customers/someone/relationships"), 503, "temporarily_unavailable");
  await edge.logged("VXP_SEALING_KEY", "VXP_API_KEYS");
});

test("a malformed secret is named and never quoted", async () => {
  await edge.restart({ secrets: { VXP_BACKEND_SECRETS: "pasted-the-wrong-thing" } });
  const body = refused(await discover(), 503, "temporarily_unavailable");
  await edge.logged("VXP_BACKEND_SECRETS", "whsec_");
  assert.doesNotMatch(JSON.stringify([body, edge.logs]), /pasted-the-wrong-thing/);
});

test("R5: the relationship key may not also sign proofs", async () => {
  await edge.restart({ secrets: { VXP_PROOF_KEYS: edge.secrets.VXP_RELATIONSHIP_KEYS } });
  refused(await discover(), 503, "temporarily_unavailable");
  await edge.logged("VXP_RELATIONSHIP_KEYS", "twice");
});

test("secrets pasted with stray space work, and so does each of several API keys", async () => {
  const padded = Object.fromEntries(
    Object.entries(edge.secrets).map(([name, value]) => [name, ` ${value}\r\n`]),
  );
  const second = "k".repeat(32);
  await edge.restart({
    secrets: { ...padded, VXP_API_KEYS: `${second},\n${padded.VXP_API_KEYS}` },
  });
  const { path } = await establish();
  ok(await company.call("GET", path, undefined, { authorization: `bearer ${second}` }));
});

test("an issuer with no path is served at the root, under the configured domain", async () => {
  await edge.restart({
    config: { issuer: edge.origin, company: { name: "Alder Library", domain: "alder.example" } },
  });
  assert.partialDeepStrictEqual(ok(await discover()), {
    endpoint: `${edge.origin}/vxp`,
    organization: { domain: "alder.example" },
  });
  const metadata = ok(await request(`${edge.origin}/.well-known/oauth-authorization-server`));
  assert.partialDeepStrictEqual(metadata, {
    issuer: edge.origin,
    vxp_proof: { domains: ["alder.example"] },
  });
  ok(await request(metadata.vxp_relationship.jwks_uri));
});

test("when an action leaves the configuration, it cannot be sent, and its open questions can be answered", async () => {
  await edge.restart();
  const { user, send } = await establish();
  const open = ok(await send(), 201);
  await edge.restart({ config: { actions: [notice] } });
  refused(await send(), 403, "action_not_authorized");
  ok(await user.reply(open, "keep"));
});
