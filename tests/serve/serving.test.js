// `vxp serve` with production's settings: what it refuses, believes and reaches.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { exited } from "../cli/vxp.js";
import { startBackend } from "../support/backend.js";
import { eventually } from "../support/eventually.js";
import { ok, request } from "../support/http.js";
import { freePort, serve } from "../support/server.js";
import { newProject, served } from "./served.js";

/** A Worker of the company's own beside the edge, which says what it sees and fetches what it is told. */
const PROBING_ENTRY = `
  import edge from "./edge.mjs";
  export * from "./edge.mjs";
  export default {
    async fetch(request, ...rest) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/seen") return Response.json({ url: request.url, ...Object.fromEntries(request.headers) });
      if (pathname === "/fetch") return fetch(searchParams.get("url")).catch(() => new Response("", { status: 502 }));
      return edge.fetch(request, ...rest);
    },
  };`;

async function productionProject() {
  const [project, port] = [await newProject(), await freePort()];
  exited(await project.vxp(["keys", "generate", ".prod.vars"]), 0);
  project.write("vxp/edge.mjs", project.read("vxp/worker.mjs"));
  project.write("vxp/worker.mjs", PROBING_ENTRY);
  const args = ["--data", "data", "--port", String(port)];
  return { project, port, args, origin: `http://127.0.0.1:${port}` };
}

test("it serves production's issuer, and keeps others from its data, journal and port", async (t) => {
  const { project, port, args, origin } = await productionProject();
  await served(t, project, args);
  const metadata = ok(await request(`${origin}/.well-known/oauth-authorization-server`));
  assert.equal(metadata.issuer, "https://vxp.example.com");

  const again = (...flags) => project.vxp(["serve", ...args, ...flags]);
  const otherPort = ["--port", String(port + 1)];
  exited(await again(...otherPort), 2, /data is in use by another/);
  exited(await again("--data", "other"), 2, new RegExp(`127.0.0.1:${port} is in use`));
  exited(
    await again(...otherPort, "--data", "other", "--journal", "data.journal"),
    2,
    /journal is in use/,
  );
  ok(await request(`${origin}/health`));
});

test("it refuses development's keys, wrong options and what only Cloudflare has", async () => {
  const { project, args } = await productionProject();
  const serving = (...flags) => project.vxp(["serve", ...args, ...flags]);
  exited(await serving("--secrets", ".dev.vars"), 1, /\.dev\.vars is for development/);
  exited(await serving("--secrets", "none"), 2, /none: there is no such file/);
  exited(await serving("--local", "--host", "0.0.0.0"), 2, /for loopback only/);
  exited(await serving("--proxy", "nginx"), 2, /--proxy takes an IP address/);
  exited(await project.vxp(["serve"]), 2, /--data DIR/);
  appendFileSync(project.path("wrangler.toml"), '[[kv_namespaces]]\nbinding = "KV"\nid = "1"\n');
  exited(await serving(), 2, /kv_namespaces, which only Cloudflare provides/);
});

test("a visitor's address is believed only from a named proxy", async (t) => {
  const { project, args, origin } = await productionProject();
  const forged = { "cf-connecting-ip": "192.0.2.1", "cf-worker": "zone.example" };
  const seen = async (forwarded) =>
    ok(
      await request(`${origin}/seen?a=1`, { headers: { ...forged, "x-forwarded-for": forwarded } }),
    );
  const visitor = async (forwarded) => (await seen(forwarded))["cf-connecting-ip"];

  const direct = await served(t, project, [...args, "--proxy", "198.51.100.1"]);
  const { url, ...headers } = await seen("192.0.2.2");
  assert.equal(url, "https://vxp.example.com/seen?a=1");
  assert.equal(headers["cf-connecting-ip"], "127.0.0.1");
  assert.equal(headers["cf-worker"], undefined);
  await direct.stop();

  await served(t, project, [...args, "--proxy", "127.0.0.1", "--proxy", "198.51.100.0/24"]);
  assert.equal(await visitor("192.0.2.2, 203.0.113.9"), "203.0.113.9");
  assert.equal(await visitor("192.0.2.2, [2001:db8::9]:4000, 198.51.100.7"), "2001:db8::9");
  assert.equal(await visitor("192.0.2.2, unknown"), "127.0.0.1");
});

test("it reaches a private backend, and nothing else that is private", async (t) => {
  const { project, args, origin } = await productionProject();
  const secrets = project.variables(".prod.vars");
  const backend = await startBackend(secrets.VXP_BACKEND_SECRETS);
  const hits = [];
  const neighbour = await serve(({ url }) => (hits.push(url), new Response("private")));
  t.after(() => Promise.all([backend.close(), neighbour.close()]));
  const config = JSON.parse(project.read("vxp.config.json"));
  config.backend = { binding: "PRIVATE_NETWORK", url: backend.url };
  project.write("vxp.config.json", JSON.stringify(config));
  await served(t, project, args);

  const headers = { authorization: `Bearer ${secrets.VXP_API_KEYS}` };
  assert.equal(ok(await request(`${origin}/company/v1/health`, { headers })).checks.backend, "ok");
  for (const url of [neighbour.url, neighbour.url.replace("127.0.0.1", "localhost")]) {
    assert.equal((await request(`${origin}/fetch?url=${url}`)).status, 502);
  }
  assert.deepEqual(hits, []);
});

test("a stop finishes the request in progress, and a kill leaves no workerd behind", async (t) => {
  const { project, args, origin } = await productionProject();
  const [arrived, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const slow = await serve(() => (arrived.resolve(), released.promise));
  t.after(slow.close);
  const isClosed = () =>
    fetch(`${origin}/health`).then(
      () => false,
      () => true,
    );

  const first = await served(t, project, [...args, "--local"]);
  const answer = request(`${origin}/fetch?url=${slow.url}`);
  await arrived.promise;
  const stopped = first.stop();
  await first.says(/Finishing the requests/);
  released.resolve(new Response("finished"));
  assert.equal(ok(await answer), "finished");
  exited(await stopped, 0, /Stopped\./);

  await (await served(t, project, [...args, "--local"])).kill();
  await eventually(isClosed);
  await served(t, project, [...args, "--local"]);
});
