import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, refused, request } from "../support/http.js";
import { query, storedObjects } from "../support/storage.js";
import { startWorld } from "../support/world.js";

/** Development settings apply no jurisdiction, since `wrangler dev` has none. */
const production = (jurisdiction) => ({
  config: {
    jurisdiction,
    issuer: "https://vxp.example/agents/v1",
    backend: { binding: "BACKEND", url: "https://backend.internal/" },
    development: {},
  },
});

async function world(t, config) {
  const started = await startWorld({ config, atEnd: (close) => t.after(close) });
  const health = () => request(`${started.edge.issuer}/health`);
  return { ...started, health };
}

test("a new deployment keeps its objects in the jurisdiction", async (t) => {
  const { edge, company } = await world(t);
  await edge.restart(production("eu"));
  ok(await company.call("POST", "/keys", { name: "Shop", scopes: ["read"] }), 201);
  await edge.logged("an object in eu");
  assert.equal(ok(await company.get("/keys")).keys.length, 1);
  await edge.restart(production(undefined));
  assert.deepEqual(ok(await company.get("/keys")).keys, []);
});

test("once it has a customer, it cannot leave", async (t) => {
  const { edge, establish, health } = await world(t, { jurisdiction: "eu" });
  const link = await establish();
  await edge.restart(production(undefined));
  refused(await health(), 503, "temporarily_unavailable", /jurisdiction.*set it to "eu" again/);
  await edge.restart();
  ok(await link.send(), 201);
});

test("a jurisdiction over existing data is refused, and nothing is lost", async (t) => {
  const { edge, company, establish, health } = await world(t);
  const link = await establish();
  await edge.restart(production("eu"));
  refused(await health(), 503, "temporarily_unavailable", /jurisdiction.*remove it/);
  refused(await company.delete(`/customers/${link.customer}`), 503, "temporarily_unavailable");

  // Release 0.1 recorded no identity.
  await edge.kill();
  const recorder = storedObjects(edge.stateFolder).find(({ rows }) =>
    rows.some(({ key }) => key.startsWith("identity")),
  );
  query(edge.stateFolder, recorder, "DELETE FROM records");
  await edge.start(production("eu"));
  refused(await health(), 503, "temporarily_unavailable", /jurisdiction.*remove it/);

  await edge.restart();
  ok(await link.send(), 201);
});
