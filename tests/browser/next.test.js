// The package in a Next.js app, built for production by each of its bundlers.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { exited, ROOT, start } from "../cli/vxp.js";
import { launchBrowser } from "../support/browser.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok } from "../support/http.js";
import { freePort } from "../support/server.js";
import { press, shows } from "../support/site.js";
import { startWorld } from "../support/world.js";

const NEXT = join(ROOT, "node_modules/next/dist/bin/next");

const world = await startWorld();
const { edge, company } = world;
const browser = await launchBrowser();

// The app is inside this checkout, so that it finds Next.js and React, and has its own copy of the
// package.
mkdirSync(join(ROOT, "test-results"), { recursive: true });
const cwd = mkdtempSync(join(ROOT, "test-results/next-"));
after(() => browser.close().then(() => rmSync(cwd, { recursive: true, maxRetries: 5 })));
cpSync(join(import.meta.dirname, "apps/next"), cwd, { recursive: true });
writeFileSync(join(cwd, "package.json"), "{}");
for (const path of ["package.json", "pkg/dist"]) {
  cpSync(join(ROOT, path), join(cwd, "node_modules/vxp-relationship", path), { recursive: true });
}

test("the components and the tags have their types", async () => {
  exited(await start(join(ROOT, "node_modules/.bin/tsc"), [], { cwd }).close(), 0);
});

for (const bundler of ["--webpack", "--turbopack"]) {
  test(`next build ${bundler}: the components get their events, and the server its wasm`, async (t) => {
    const { customer, device, redeem } = await hostedCustomers(world).ask();
    const env = {
      NEXT_TELEMETRY_DISABLED: "1",
      NEXT_IGNORE_INCORRECT_LOCKFILE: "1",
      ISSUER: edge.issuer,
      API_KEY: edge.secrets.VXP_API_KEYS,
      CUSTOMER: customer.id,
    };
    const next = (...args) => start(process.execPath, [NEXT, ...args], { cwd, env });
    exited(await next("build", bundler).close(), 0);
    const port = String(await freePort());
    const server = next("start", "--hostname", "127.0.0.1", "--port", port);
    const page = await browser.newPage();
    t.after(() => page.close().then(server.stop));
    await server.says(/Ready/);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));

    const served = await page.goto(`http://127.0.0.1:${port}/?user_code=${device.user_code}`);
    assert.match(await served.text(), /<vxp-consent src=/);
    await page.getByRole("checkbox").check();
    await press(page, "Approve");
    await shows(page, "approved: true");
    await shows(page, "Connecting");
    const [{ agreement, relationship_id }] = ok(await redeem()).relationships;
    await page.getByText("Disconnect this agent").click();
    await press(page, "Yes, disconnect");
    await shows(page, "vxp-revoked");
    assert.equal(ok(await company.get(`/relationships/${relationship_id}`)).state, "revoked");
    assert.deepEqual(errors, []);

    const body = JSON.stringify({ agreement, issuer: edge.issuer });
    const answer = await fetch(`http://127.0.0.1:${port}/server`, { method: "POST", body });
    assert.deepEqual(await answer.json(), { valid: true, refusal: "malformed_message" });
  });
}
