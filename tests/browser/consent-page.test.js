// The hosted consent page in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { DAY, HOUR } from "../support/clock.js";
import { hostedCustomers, newAddress } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { inspect, press, shows } from "../support/site.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { ask, newCustomer } = hostedCustomers(world);
const browser = await launchBrowser();
after(() => browser.close());

const box = (page) => page.getByRole("checkbox", { name: "Let Alder Library contact my agent" });
const heading = (page, name) => page.getByRole("heading", { name }).waitFor();
const upgraded = (page) => page.waitForFunction(() => !document.querySelector("[part=card]"));

async function newPage(t, options) {
  const extraHTTPHeaders = { "cf-connecting-ip": newAddress() };
  const page = await browser.newPage({ locale: "en-US", extraHTTPHeaders, ...options });
  t.after(() => page.close());
  return page;
}

async function fill(page, name, value) {
  await page.locator(`input[name=${name}]`).fill(value);
  await page.keyboard.press("Enter");
}

async function signIn(page, options) {
  const asked = await ask(options);
  await page.goto(asked.link, { waitUntil: "commit" });
  await fill(page, "contact", asked.customer.email);
  await fill(page, "code", await asked.customer.code());
  await page.locator("vxp-consent").waitFor();
  return asked;
}

async function narrow(page) {
  await box(page).check();
  await page.getByLabel("Ask whether you want to keep a book").uncheck();
  await page.getByLabel("Limit in any 24 hours").selectOption("1 message");
  await page.getByLabel("Valid for").selectOption("1 hour");
}

async function approvesNarrowed(page, { redeem }) {
  await press(page, "Approve");
  await heading(page, "Approved");
  const [{ agreement }] = ok(await redeem()).relationships;
  const { actions, limits, iat, exp } = await world.agent.verify(agreement, "vxp-relationship+jwt");
  assert.deepEqual([actions, limits.max_per_day, exp - iat], [[NOTICE], 1, HOUR]);
}

test("the element takes over under the page's policy, and the keyboard alone approves", async (t) => {
  const page = await newPage(t);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  const { redeem } = await signIn(page, { actions: [NOTICE] });
  await upgraded(page);
  assert.equal(await box(page).isChecked(), false);
  assert.doesNotMatch(await page.locator("[part=card]").innerText(), /loan\.|[{}]/);
  // Enter on the checkbox decides nothing. Then come two limits, a link, Deny and Approve.
  for (const key of ["Tab", "Space", "Enter", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter"]) {
    await page.keyboard.press(key);
  }
  await heading(page, "Approved");
  assert.equal(ok(await redeem()).relationships.length, 1);
  assert.deepEqual(errors, []);
});

for (const javaScriptEnabled of [true, false]) {
  const scripts = javaScriptEnabled ? "with scripts" : "without scripts";

  test(`${scripts}, the agreement carries the narrower terms`, async (t) => {
    const page = await newPage(t, { javaScriptEnabled });
    const asked = await signIn(page);
    if (javaScriptEnabled) await upgraded(page);
    await narrow(page);
    await box(page).press("Enter");
    await approvesNarrowed(page, asked);
  });

  test(`${scripts}, approving a lone relationship without its box asks again`, async (t) => {
    const page = await newPage(t, { javaScriptEnabled });
    const { redeem } = await signIn(page, { capability: false });
    if (javaScriptEnabled) await upgraded(page);
    await press(page, "Approve");
    await page.getByRole("alert").getByText("Check the box").waitFor();
    await press(page, "Deny");
    await heading(page, "Denied");
    refused(await redeem(), 400, "access_denied");
  });
}

test("what the person chose before the wasm arrived is kept", async (t) => {
  const page = await newPage(t);
  const held = Promise.withResolvers();
  await page.route("**/web.wasm", (route) => held.promise.then(() => route.continue()));
  const asked = await signIn(page);
  await narrow(page);
  await page.getByLabel("Valid for").focus();
  held.resolve();
  await upgraded(page);
  assert.equal(await page.locator("select:focus").getAttribute("name"), "duration_seconds");
  await approvesNarrowed(page, asked);
});

test("the page works when a proxy's policy blocks wasm and hides the referrer", async (t) => {
  const page = await newPage(t);
  await page.route("**/consent?*", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    const response = await route.fetch();
    const stricter = {
      "content-security-policy": "script-src 'self'",
      "referrer-policy": "no-referrer",
    };
    return route.fulfill({ response, headers: { ...response.headers(), ...stricter } });
  });
  const reported = page.waitForEvent("console", (it) => it.text().includes("'wasm-unsafe-eval'"));
  const asked = await signIn(page);
  await reported;
  await narrow(page);
  await approvesNarrowed(page, asked);
});

const SCREENS = [
  ["en", "light", 1100],
  ["en", "dark", 320],
  ["es", "light", 320],
  ["es", "dark", 1100],
];
for (const [locale, colorScheme, width] of SCREENS) {
  test(`every step is accessible and fits ${width} px in ${locale}, ${colorScheme}`, async (t) => {
    const page = await newPage(t, { locale, colorScheme, viewport: { width, height: 600 } });
    const { device, customer } = await ask({ limits: { duration_seconds: 60 * DAY } });
    async function fits(step, ready) {
      await page.locator(ready).waitFor();
      await screenshot(page, `consent-${locale}-${colorScheme}-${step}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      await assertAccessible(page);
    }
    await page.goto(device.verification_uri);
    await fill(page, "user_code", "BBBB");
    await fits("1-user-code", "[aria-invalid]");
    await fill(page, "user_code", device.user_code);
    await fits("2-contact", "[name=contact]");
    await fill(page, "contact", customer.email);
    await fits("3-code", "[name=code]");
    await fill(page, "code", await customer.code());
    await upgraded(page);
    await fits("4-request", "vxp-consent [part=card]");
    await page.locator("[name=relationship]").check();
    await fits("5-checked", "[name=max_per_day]");

    const [deny, approve] = await page.locator("[name=decision]").all();
    const look = (button) =>
      button.evaluate((element) => {
        const { color, backgroundColor, font, width, height } = getComputedStyle(element);
        return [color, backgroundColor, font, Math.round(parseFloat(width)), height];
      });
    assert.deepEqual(await look(deny), await look(approve));
    await approve.click();
    await fits("6-approved", "[part=notice]");
    await page.goto(device.verification_uri_complete);
    await fits("7-decided", "[part=notice]");
  });
}

test("the server's own card and every setback are accessible in both themes", async (t) => {
  const page = await newPage(t, { viewport: { width: 320, height: 600 } });
  await page.route("**/web.wasm", (route) => route.abort());
  async function state(name, text) {
    await shows(page, text);
    await inspect(page, `consent-served-${name}`);
  }
  await signIn(page, { capability: false });
  await press(page, "Approve");
  await state("unchecked", "Check the box");
  await press(page, "Deny");
  await state("denied", "Nothing was allowed");

  const [{ link }, other] = [await ask(), newCustomer()];
  await page.goto(link);
  const down = t.mock.method(world.backend.on, "customers.find", () => Response.error());
  await fill(page, "contact", other.email);
  await state("failed", "Something failed");
  down.mock.restore();
  await page.goto(link);
  await fill(page, "contact", other.email);
  await fill(page, "code", "12");
  await page.locator("[aria-invalid]").waitFor();
  await inspect(page, "consent-served-bad-code");
  await fill(page, "code", await other.code());
  await state("wrong-account", "not for this account");
  await world.edge.advance(601);
  await page.goto(link);
  await state("expired", "has expired");
});

test("the page that invites a customer is accessible on a phone", async (t) => {
  const page = await newPage(t, { viewport: { width: 375, height: 700 } });
  await page.goto(`${world.edge.issuer}/connect`);
  await heading(page, "Hear from Alder Library through your assistant");
  await assertAccessible(page);
  await screenshot(page, "connect");
});
