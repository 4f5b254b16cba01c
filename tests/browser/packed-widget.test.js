// Both elements from `npm pack`'s tarball, in the small apps under apps/.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, readFile, realpath, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import vue from "@vitejs/plugin-vue";
import * as vite from "vite";
import { launchBrowser } from "../support/browser.js";
import { elementsHandler } from "../support/elements.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { freePort, serve } from "../support/server.js";
import { press, shows } from "../support/site.js";
import { startWorld } from "../support/world.js";

const ROOT = join(import.meta.dirname, "../..");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const run = promisify(execFile);

const world = await startWorld();
const { ask } = hostedCustomers(world);
const browser = await launchBrowser();
const folder = await realpath(await mkdtemp(join(tmpdir(), "vxp-packed-")));
after(() => Promise.all([browser.close(), rm(folder, { recursive: true, maxRetries: 5 })]));

// `npm test` has built the package, and other tests are reading it.
const packing = ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder];
const tarball = (await run("npm", packing, { cwd: ROOT })).stdout.trim().split("\n").at(-1);

/** A copy of the app with the tarball unpacked in its node_modules, beside the frameworks. */
async function install(app) {
  const root = await mkdtemp(join(folder, `${app}-`));
  await cp(join(import.meta.dirname, "apps", app), root, { recursive: true });
  const installed = join(root, "node_modules/vxp-relationship");
  await mkdir(installed, { recursive: true });
  await run("tar", ["-xzf", join(folder, tarball), "--strip-components=1", "-C", installed]);
  for (const name of ["react", "react-dom", "vue"]) {
    await symlink(join(ROOT, "node_modules", name), join(root, "node_modules", name));
  }
  return root;
}

function serveFiles(root, handler) {
  return serve(async (request) => {
    const path = new URL(request.url).pathname.replace(/\/$/, "/index.html");
    if (path.startsWith("/vxp/")) return handler(request);
    const file = await readFile(join(root, path)).catch(() => null);
    const headers = { "content-type": TYPES[extname(path)] ?? "text/plain" };
    return new Response(file, { status: file ? 200 : 204, headers });
  });
}

const viteConfig = (root) => ({
  root,
  logLevel: "error",
  plugins: [
    vue({ template: { compilerOptions: { isCustomElement: (tag) => tag.startsWith("vxp-") } } }),
  ],
});

// Vite takes its mode from NODE_ENV, and sets it only if it is unset.
const SERVERS = {
  "no bundler": serveFiles,
  async "vite dev"(root, handler) {
    process.env.NODE_ENV = "development";
    const [api, port] = [await serveFiles(root, handler), await freePort()];
    const server = { host: "127.0.0.1", port, proxy: { "/vxp/": api.url } };
    const running = await (await vite.createServer({ ...viteConfig(root), server })).listen();
    const close = () => Promise.all([running.close(), api.close()]);
    return { url: `http://127.0.0.1:${port}`, close };
  },
  async "vite build"(root, handler) {
    process.env.NODE_ENV = "production";
    await vite.build(viteConfig(root));
    return serveFiles(join(root, "dist"), handler);
  },
};

for (const [app, server] of [
  ["plain", "no bundler"],
  ["react", "vite dev"],
  ["react", "vite build"],
  ["vue", "vite dev"],
  ["vue", "vite build"],
]) {
  test(`${app}, ${server}: a person approves, then withdraws`, async (t) => {
    const { customer, device, redeem } = await ask();
    const handler = elementsHandler(world.edge, () => customer.id);
    const site = await SERVERS[server](await install(app), handler);
    const page = await browser.newPage();
    t.after(() => page.close().then(site.close));
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      const isIcon = message.location().url.endsWith("favicon.ico");
      if (["warning", "error"].includes(message.type()) && !isIcon) complaints.push(message.text());
    });

    await page.goto(`${site.url}/?user_code=${device.user_code}`, { timeout: 120_000 });
    await shows(page, "No agent is connected");
    await page.getByRole("checkbox").check();
    await press(page, "Aprobar");
    await shows(page, "vxp-decided");
    await page.getByText("Disconnect this agent").click();
    await press(page, "Yes, disconnect");
    await shows(page, "vxp-revoked");
    await shows(page, "That agent is disconnected");

    const [decision] = ok(await world.company.get(`/customers/${customer.id}/consents`)).consents;
    assert.ok(decision.granted.relationship);
    refused(await redeem(), 400, "access_denied");
    assert.deepEqual(complaints, []);
  });
}

test("importing the packed entry in Node does not throw", async () => {
  const script = `console.log(Object.keys(await import("vxp-relationship/consent")).join())`;
  const options = { cwd: await install("plain") };
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", script], options);
  assert.match(stdout, /ConsentElement.*RelationshipsElement/);
});
