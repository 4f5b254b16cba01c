// The personal agent in real workerd, and its owner's browser.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { build } from "esbuild";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { assertAccessible } from "../support/accessibility.js";
import { screenshot } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/server.js";
import { unique } from "../support/setup.js";
import { temporaryFolder } from "../support/state-folder.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");

const { outputFiles } = await build({
  stdin: {
    contents: 'export { Agent, default } from "vxp-relationship/personal"',
    resolveDir: DIST,
  },
  bundle: true,
  format: "esm",
  conditions: ["workerd", "worker", "browser"],
  external: ["*.wasm", "cloudflare:*"],
  write: false,
});

/** It stops when the test `t` ends, or else when the file does. */
export async function startAgent(t) {
  const [port, folder, secret] = [await freePort(), temporaryFolder(), unique("secret")];
  const url = `http://127.0.0.1:${port}`;
  let worker;

  async function restart(bindings) {
    await worker?.dispose();
    worker = new Miniflare(
      convertV4MiniflareOptions({
        host: "127.0.0.1",
        port,
        cf: false,
        compatibilityDate: "2026-12-01",
        compatibilityFlags: ["global_fetch_strictly_public"],
        modulesRoot: DIST,
        modules: [
          { type: "ESModule", path: join(DIST, "workerd/test.js"), contents: outputFiles[0].text },
          { type: "CompiledWasm", path: join(DIST, "web.wasm") },
          { type: "CompiledWasm", path: join(DIST, "agent.wasm") },
        ],
        bindings: { OWNER_SECRET: secret, ...bindings },
        durableObjects: { AGENT: { className: "Agent", useSQLite: true } },
        resourcePersistencePath: folder,
      }),
    );
    await worker.ready;
  }
  await restart();
  (t ?? { after }).after(() => worker.dispose());

  /** Calls a route under /owner, by default with the secret. Gives the JSON with its `status`. */
  async function owner(method, path, body, headers = { authorization: `Bearer ${secret}` }) {
    const init = {
      method,
      body: JSON.stringify(body),
      headers: { ...headers, connection: "close" },
    };
    const response = await fetch(`${url}/owner${path}`, init);
    return { ...(await response.json()), status: response.status };
  }
  const overview = () => owner("GET", "/overview");

  /** The owner asks, and consents at the library. */
  async function relate(library, terms) {
    const { links } = await owner("POST", "/links", {
      company: library.domain,
      max_per_day: 20,
      ...terms,
    });
    const { id, consent } = links.find(({ state }) => state === "pending");
    const side = await library.consent(consent.user_code);
    await eventually(async () => (await owner("GET", `/links/${id}`)).state === "active");
    const newest = async () => (await owner("GET", `/links/${id}`)).messages.at(-1);
    return { ...side, id, newest };
  }

  /** A phone, on which this page is open and locked. */
  async function open(test, browser, address = url, options) {
    const viewport = { width: 360, height: 740 };
    const context = await browser.newContext({ locale: "en-US", viewport, ...options });
    context.setDefaultTimeout(45_000);
    const errors = [];
    context.on("weberror", (failure) => errors.push(failure.error()));
    test.after(async () => {
      await context.close();
      assert.deepEqual(errors, []);
    });
    const page = await context.newPage();
    await page.goto(address);
    return page;
  }

  async function unlock(page) {
    await page.getByLabel("Owner's secret").fill(secret);
    await press(page, "Unlock");
    await button(page, "Lock").waitFor();
    return page;
  }

  return { url, mcp: `${url}/mcp`, secret, restart, owner, overview, relate, open, unlock };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const press = (scope, name) => button(scope, name).click();
export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const goTo = (page, tab) => page.getByRole("navigation").getByText(tab).click();
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const card = (scope, hasText) => scope.getByRole("article").filter({ hasText });

/** The screen fits the phone and passes axe. Its picture is kept. */
export async function inspect(page, name) {
  await page.locator("[aria-disabled=true]").first().waitFor({ state: "detached" });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await screenshot(page, `personal-${name}`);
  // The tabs cover whatever is under them at the moment, so axe gets the whole page at once.
  const { width, height } = page.viewportSize();
  const whole = await page.evaluate(() => document.documentElement.scrollHeight);
  await page.setViewportSize({ width, height: whole });
  await assertAccessible(page);
  await page.setViewportSize({ width, height });
}
