import assert from "node:assert/strict";
import { test } from "node:test";
import { join } from "node:path";
import { ROOT, newFolder } from "../cli/vxp.js";
import { eventually } from "../support/eventually.js";
import { ok, refused, request } from "../support/http.js";
import { startWorld } from "../support/world.js";
import { startConsole } from "./support.js";
import { get } from "node:http";
import { once } from "node:events";

const world = await startWorld();
const { edge, company, establish } = world;
const { url, post } = await startConsole(world);

const NEEDS = {
  viewer: ["listOutbox", "pause", "configuration"],
  support: [
    "retry",
    "cancel",
    "revoke",
    "revokeDelegation",
    "exportCustomer",
    "createBatch",
    "cancelBatch",
    "replayEvent",
  ],
  reviewer: ["review", "settle"],
  admin: ["eraseCustomer", "setPause", "setAgentStatus", "createKey", "revokeKey", "keys", "audit"],
};

test("the server lets each role make its own calls, and no other", async () => {
  for (const role of Object.keys(NEEDS)) {
    for (const [needed, names] of Object.entries(NEEDS)) {
      for (const name of names) {
        const isAllowed = ["viewer", role].includes(needed) || role === "admin";
        assert.equal(
          (await post(role, name)).body.error !== "role_required",
          isAllowed,
          `${role} ${name}`,
        );
      }
    }
  }
  for (const name of ["send", "decide", "as", "constructor", "acceptChange"])
    refused(await post("admin", name), 404, "not_found");
  refused(await post("", "listOutbox"), 401, "sign_in_required");
  refused(await post("owner", "listOutbox"), 500, "server_error");
});

test("the audit trail has the member of staff and their role", async () => {
  const { id, customer } = await establish();
  ok(await post("support", "revoke", [id], { "vxp-actor": "somebody else" }));
  const latest = async () =>
    ok(await company.get(`/audit?customer_id=${customer}&action=relationship.revoked`)).audit[0];
  assert.equal((await eventually(latest)).actor.name, "The support (support)");
});

test("another site can neither post nor frame, and the key stays on the server", async () => {
  for (const headers of [
    { origin: "https://other.example" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ]) {
    refused(await post("admin", "setPause", [true], headers), 403, "access_denied");
  }
  refused(
    await post("admin", "setPause", [true], { "content-type": "text/plain" }),
    415,
    "invalid_request",
  );
  refused(
    await request(`${url}_vxp/calls/setPause`, { headers: { cookie: "role=admin" } }),
    405,
    "method_not_allowed",
  );
  assert.equal(ok(await company.get("/pause")).paused, false);
  for (const answer of [
    await request(url),
    await request(`${url}_vxp/assets/main.js`),
    await post("admin", "session"),
  ]) {
    assert.match(answer.headers.get("content-security-policy"), /frame-ancestors 'none'/);
    assert.ok(!JSON.stringify(ok(answer)).includes(edge.secrets.VXP_API_KEYS));
  }
  assert.equal((await fetch(url.slice(0, -1))).url, url);
});

test("vxp console serves one browser, behind a link that works once", async (t) => {
  const env = { VXP_ISSUER: edge.issuer, VXP_API_KEY: edge.secrets.VXP_API_KEYS };
  const run = newFolder().start(
    process.execPath,
    [join(ROOT, "pkg/dist/node/vxp.js"), "console", "--as", "Zoë"],
    { env },
  );
  t.after(run.stop);
  const [link] = await run.says(/http:\S+/);
  const home = link.split("?")[0];
  const session = (headers) =>
    request(`${home}_vxp/calls/session`, {
      method: "POST",
      body: "[]",
      headers: { "content-type": "application/json", ...headers },
    });

  const [rebound] = await once(get(link, { headers: { host: "other.example" } }), "response");
  assert.equal(rebound.resume().statusCode, 403);
  ok(await request(`${home}?ticket=guess`), 401);
  const cookie = (await request(link)).headers.get("set-cookie").split(";")[0];
  assert.match(ok(await request(link), 401), /works once/);
  assert.deepEqual(ok(await session({ cookie })).staff, { name: "Zoë", role: "admin" });
  assert.equal(ok(await session()).staff, null);
});
