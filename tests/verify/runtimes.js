// Each runtime gives `{run([name, message, options]), close()}`, with the package as it resolves there.

import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { launchBrowser } from "../support/browser.js";
import { serve } from "../support/server.js";
import { call } from "./call.js";

export const DIST = join(import.meta.dirname, "../../pkg/dist");

export async function inNode() {
  const verifier = await import("vxp-relationship/verify");
  return { run: (args) => call(verifier, JSON.parse(JSON.stringify(args))), close() {} };
}

/** Starts a Worker from source that may import the package. */
export async function startWorker(contents, define) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["*.wasm"],
    define,
    write: false,
  });
  return new Miniflare(
    convertV4MiniflareOptions({
      cf: false,
      compatibilityDate: "2026-12-01",
      modulesRoot: DIST,
      modules: [
        { type: "ESModule", path: join(DIST, "workerd/test.js"), contents: outputFiles[0].text },
        { type: "CompiledWasm", path: join(DIST, "web.wasm") },
      ],
    }),
  );
}

export async function inWorkerd() {
  const worker = await startWorker(`
    import * as verifier from "vxp-relationship/verify";
    import { call } from "./call.js";
    export default { fetch: async (request) => Response.json(await call(verifier, await request.json())) };
  `);
  const url = await worker.ready;
  return {
    run: async (args) => (await fetch(url, { method: "POST", body: JSON.stringify(args) })).json(),
    close: () => worker.dispose(),
  };
}

/** Serves pkg/dist with no bundler. `intercept` may answer first. */
export function servePackage(intercept = () => undefined) {
  return serve(async ({ url }) => {
    const name = basename(new URL(url).pathname);
    const file = async (folder, type) =>
      new Response(await readFile(join(folder, name)), { headers: { "content-type": type } });
    const intercepted = intercept(name);
    if (intercepted) return intercepted;
    if (name === "call.js") return file(import.meta.dirname, "text/javascript");
    if (name.endsWith(".js")) return file(DIST, "text/javascript");
    if (name.endsWith(".wasm")) return file(DIST, "application/wasm");
    return new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
  });
}

export async function runInPage(page, args) {
  return page.evaluate(async (json) => {
    const [verifier, helper] = await Promise.all([import("/verify.js"), import("/call.js")]);
    return helper.call(verifier, JSON.parse(json));
  }, JSON.stringify(args));
}

export async function inChromium({ subtle }) {
  const [browser, site] = await Promise.all([launchBrowser(), servePackage()]);
  const page = await browser.newPage();
  // As on a page that is not served securely.
  if (!subtle) await page.addInitScript(() => delete Crypto.prototype.subtle);
  await page.goto(site.url);
  return {
    page,
    run: (args) => runInPage(page, args),
    close: () => Promise.all([browser.close(), site.close()]),
  };
}
