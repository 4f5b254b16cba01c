// A console on a real edge, behind a login that is only a cookie with the role's name.

import assert from "node:assert/strict";
import { after } from "node:test";
import { createCompanyClient } from "vxp-relationship/company";
import { createConsoleHandler } from "vxp-relationship/console";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { request } from "../support/http.js";
import { serve } from "../support/server.js";

export async function startConsole({ edge }) {
  const client = createCompanyClient({ issuer: edge.issuer, apiKey: edge.secrets.VXP_API_KEYS });
  const handler = createConsoleHandler({
    client,
    onError() {},
    getStaff({ headers }) {
      const role = headers.get("cookie")?.match(/role=(\w+)/)?.[1];
      return role && { name: `The ${role}`, role };
    },
  });
  const server = await serve(handler);
  after(server.close);
  const url = `${server.url}/staff/console/`;
  const post = (role, name, args = [], headers = {}) =>
    request(`${url}_vxp/calls/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json", cookie: `role=${role}`, ...headers },
      body: JSON.stringify(args),
    });
  return { url, post };
}

export async function startStaff(url) {
  const browser = await launchBrowser();
  after(() => browser.close());

  /** A page on which this role is signed in. An uncaught error or a refused resource fails the test. */
  return async function open(t, role, view = "") {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      timezoneId: "Asia/Tokyo",
      locale: "en-GB",
    });
    const faults = [];
    t.after(async () => (await context.close(), assert.deepEqual(faults, [])));
    if (role) await context.addCookies([{ name: "role", value: role, url }]);
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (line) => line.text().includes("Content Security Policy") && faults.push(line.text()),
    );
    await page.goto(`${url}#/${view}`);
    return Object.assign(page, {
      sees: (text) =>
        page.locator("main").getByText(text).filter({ visible: true }).first().waitFor(),
      button: (name) => page.getByRole("button", { name, exact: true }),
      follow: (name) => page.getByRole("link", { name }).first().click(),
      /** Presses a button, and the same one in the question that it asks. Both get a double click. */
      async confirm(name, question) {
        await page.button(name).first().dblclick();
        await page
          .getByRole("dialog", { name: question })
          .getByRole("button", { name, exact: true })
          .dblclick();
      },
    });
  };
}

/** Checks the page with axe and saves a picture, in light on a desktop and in dark on a phone. */
export async function inspect(page, name) {
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    await assertAccessible(page);
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${name} is too wide`,
    );
    await screenshot(page, `console-${name}-${width}`);
  }
}
