// A sealing key or an issuer that is not the one under which the data was stored.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DatabaseSync } from "node:sqlite";
import { join } from "node:path";
import { relationshipEntry } from "../support/agent.js";
import { ok, refused, request } from "../support/http.js";
import { newSecrets } from "../support/setup.js";
import { storedObjects } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const { edge, company, establish } = await startWorld();

const alive = () => request(`${edge.issuer}/health`);
const accept = (changed) => company.call("POST", "/health/accept", { changed });
const refusedForKey = (answer) =>
  refused(answer, 503, "temporarily_unavailable", /VXP_SEALING_KEY/);
const anotherKey = () => ({ secrets: { VXP_SEALING_KEY: newSecrets().VXP_SEALING_KEY } });
let link;

test("a deployment with no customers may change its key", async () => {
  await edge.restart(anotherKey());
  ok(await company.get("/health"));
  ok(await company.delete("/customers/nobody"));
  await edge.restart();
  assert.deepEqual(ok(await alive()), { status: "ok" });
  link = await establish();
});

test("under another key, health names it and nothing that needs it is served", async () => {
  const { customer, path, user, send, tokens } = link;
  await edge.restart(anotherKey());
  refusedForKey(await alive());
  assert.equal(refusedForKey(await company.get("/health")).checks.storage, "failed");
  refusedForKey(await company.delete(`/customers/${customer}`));
  refusedForKey(await company.delete(`/customers/${customer}/relationships`));
  refusedForKey(await company.delete(path));
  refusedForKey(await send());
  refusedForKey(await user.call("DELETE", path));
  refusedForKey(await user.agent.requestConsent([relationshipEntry({})]));
  const body = new URLSearchParams({ token: tokens.access_token });
  refusedForKey(await request(`${edge.issuer}/oauth/revoke`, { method: "POST", body }));
  for (const page of ["/relationships", "/consent?user_code=BCDF-GHJK"]) {
    const { status, headers } = await request(edge.issuer + page);
    assert.deepEqual([status, headers.get("content-type")], [503, "text/html; charset=utf-8"]);
  }
  ok(await request(`${edge.issuer}/keys/relationship`));
  await edge.logged("misconfigured", "VXP_SEALING_KEY");

  await edge.restart();
  ok(await company.get("/health"));
  ok(await user.reply(ok(await send(), 201), "keep"));
});

test("data with no record of its key gets one when a customer is found", async () => {
  await edge.kill();
  const isRecord = ({ key }) => key.startsWith("identity/");
  const { file } = storedObjects(edge.stateFolder).find(({ rows }) => rows.some(isRecord));
  {
    using database = new DatabaseSync(join(edge.stateFolder, file));
    database.exec("DELETE FROM records");
  }
  // A wrong key finds nobody, so it is not taken for the right one.
  await edge.start(anotherKey());
  ok(await company.get(`/customers/${link.customer}/relationships`));
  await edge.restart();
  ok(await company.get(`/customers/${link.customer}/relationships`));
  await edge.restart(anotherKey());
  refusedForKey(await alive());
});

test("a changed issuer is named until it is accepted, and the service goes on", async () => {
  const [before, issuer] = [edge.issuer, edge.issuer.replace("127.0.0.1", "localhost")];
  await edge.restart({ config: { issuer } });
  for (const answer of [await alive(), await company.get("/health")]) {
    const [warning] = ok(answer).warnings;
    assert.ok(warning.includes(`from ${before} to ${issuer}`), warning);
  }
  ok(await company.get(link.path));
  ok(await accept("sealing_key"));
  assert.equal(ok(await alive()).warnings.length, 1);
  ok(await accept("issuer"));
  assert.deepEqual(ok(await alive()), { status: "ok" });
});

test("a lost key is given up only by a call that says so", async () => {
  await edge.restart(anotherKey());
  const url = `${edge.issuer}/company/v1/health/accept`;
  refused(await request(url, { method: "POST" }), 401, "invalid_api_key");
  refused(await accept("everything"), 400, "invalid_request", /^changed/);
  ok(await accept("issuer"));
  refusedForKey(await alive());
  assert.deepEqual(ok(await accept("sealing_key")), { accepted: "sealing_key" });
  ok(await (await establish()).send(), 201);
  await edge.restart();
  refusedForKey(await alive());
});
