// How the entries come by their wasm.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { promisify } from "node:util";
import * as vite from "vite";
import { launchBrowser } from "../support/browser.js";
import { freePort } from "../support/server.js";
import { MockCompany } from "./company.js";
import { DIST, runInPage, servePackage } from "./runtimes.js";

async function validCall(t) {
  const company = await MockCompany.start(t);
  const options = company.options({ jwks: company.jwks });
  return ["verifyAgreement", await company.sign("agreement"), options];
}

describe("in Node", () => {
  const SOURCES = {
    "its own file": "undefined",
    bytes: "readFileSync(url)",
    "a Module": "new WebAssembly.Module(readFileSync(url))",
    "a file URL": "url",
  };
  for (const [name, source] of Object.entries(SOURCES)) {
    it(`loads from ${name}, after a load that failed`, async (t) => {
      const script = `
        import { readFileSync } from "node:fs";
        import * as verifier from "vxp-relationship/verify";
        import * as consent from "vxp-relationship/consent";
        const url = new URL(import.meta.resolve("vxp-relationship/web.wasm"));
        const [name, ...args] = ${JSON.stringify(await validCall(t))};
        const failure = await verifier.loadWasm(new Uint8Array(8)).catch((error) => error.code);
        await verifier.loadWasm(${source});
        const { valid } = await verifier[name](...args);
        console.log(JSON.stringify([failure, valid, consent.loadWasm === verifier.loadWasm]));`;
      const args = ["--input-type=module", "--eval", script];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: DIST });
      assert.deepEqual(JSON.parse(stdout), ["wasm_unavailable", true, true]);
    });
  }
});

describe("in Chromium", () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  async function visit(t, url) {
    const page = await browser.newPage();
    t.after(() => page.close());
    await page.goto(url);
    return page;
  }

  async function openPackage(t, intercept) {
    const site = await servePackage(intercept);
    t.after(site.close);
    return visit(t, site.url);
  }

  it("fetches the wasm at first use, once for both entries", async (t) => {
    let fetches = 0;
    const page = await openPackage(t, (name) => void (fetches += name.endsWith(".wasm")));
    await page.evaluate(
      async () => void (await Promise.all([import("/verify.js"), import("/consent.js")])),
    );
    assert.equal(fetches, 0);
    assert.equal((await runInPage(page, await validCall(t))).valid, true);
    await page.evaluate(async () => (await import("/consent.js")).loadWasm());
    assert.equal(fetches, 1);
  });

  it("takes a URL when the default one fails", async (t) => {
    const missing = (name) => name === "web.wasm" && new Response(null, { status: 404 });
    const page = await openPackage(t, missing);
    await page.route("**/moved.wasm", (route) => route.fulfill({ path: join(DIST, "web.wasm") }));
    const call = await validCall(t);
    assert.match((await runInPage(page, call)).message, /web\.wasm answered 404/);
    await page.evaluate(async () => {
      const { loadWasm } = await import("/verify.js");
      await Promise.allSettled([loadWasm(), loadWasm("/moved.wasm")]);
    });
    assert.equal((await runInPage(page, call)).valid, true);
  });

  const underPolicy = (policy) => (name) =>
    name === "" &&
    new Response("<!doctype html>", {
      headers: { "content-type": "text/html", "content-security-policy": policy },
    });

  it("throws, naming the keyword, under a policy that blocks wasm", async (t) => {
    const page = await openPackage(t, underPolicy("script-src 'self'"));
    const { thrown, code, message } = await runInPage(page, await validCall(t));
    assert.deepEqual([thrown, code], ["WasmLoadError", "wasm_blocked"]);
    assert.match(message, /'wasm-unsafe-eval'/);
  });

  it("needs no more of a policy than that keyword", async (t) => {
    const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
    const page = await openPackage(t, underPolicy(policy));
    assert.equal((await runInPage(page, await validCall(t))).valid, true);
  });

  /** The package is copied, because Vite does not pre-bundle one that is linked. */
  async function viteProject(t) {
    const root = await realpath(await mkdtemp(join(tmpdir(), "vxp-vite-")));
    t.after(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));
    const installed = join(root, "node_modules/vxp-relationship");
    await cp(DIST, join(installed, "pkg/dist"), { recursive: true });
    await cp(join(DIST, "../../package.json"), join(installed, "package.json"));
    const [name, ...args] = await validCall(t);
    await writeFile(
      join(root, "index.html"),
      `<!doctype html><script type="module">
        import "vxp-relationship/consent";
        import { ${name} } from "vxp-relationship/verify";
        ${name}(...${JSON.stringify(args)}).then(({ valid }) => valid, String)
          .then((text) => (document.body.appendChild(document.createElement("output")).value = text));
      </script>`,
    );
    const address = { host: "127.0.0.1", port: await freePort() };
    return { root, logLevel: "error", server: address, preview: address };
  }

  const SERVERS = {
    "vite dev": async (config) => (await vite.createServer(config)).listen(),
    "vite build": async (config) => {
      // Vite takes its mode from this variable, and the development server sets it.
      process.env.NODE_ENV = "production";
      const { output } = await vite.build(config);
      assert.ok(output.some(({ fileName }) => fileName.endsWith(".wasm")));
      return vite.preview(config);
    },
  };
  for (const [name, start] of Object.entries(SERVERS)) {
    it(`verifies under ${name}`, async (t) => {
      const server = await start(await viteProject(t));
      try {
        const page = await visit(t, server.resolvedUrls.local[0]);
        assert.equal(await page.locator("output").textContent({ timeout: 60_000 }), "true");
      } finally {
        await server.close();
      }
    });
  }
});
