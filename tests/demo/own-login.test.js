// The example store with both elements behind its own login, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { inspect, press, shows } from "../support/site.js";
import { temporaryFolder } from "../support/state-folder.js";
import { owner, question, startDemo } from "./demo.js";

const demo = await startDemo(temporaryFolder(), undefined, ["--own-login"]);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), demo.stop()]));

async function askForConsent() {
  const terms = { max_per_day: 5, duration_seconds: 3600 };
  await owner(demo, "", { company: `127.0.0.1:${demo.port}`, ...terms });
  return (await owner(demo)).links[0];
}

async function open(t, url) {
  const page = await browser.newPage({ viewport: { width: 320, height: 600 } });
  t.after(() => page.close());
  await page.goto(url);
  return page;
}

async function signIn(page, email, password = "oak-and-iron") {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await press(page, "Sign in");
}

test("the agent's link leads through the store's login to a token, and the person revokes", async (t) => {
  const { id, consent } = await askForConsent();
  const page = await open(t, consent.url);
  assert.equal(page.url(), new URL(`connect?user_code=${consent.user_code}`, demo.site).href);
  await signIn(page, "ana@example.com", "a guess");
  await shows(page, "That email or password is not right");
  await inspect(page, "store-sign-in");
  await signIn(page, " Ana@Example.com ");
  await shows(page, consent.user_code);
  await page.getByRole("checkbox", { name: "contact my agent" }).check();
  await page.getByLabel("Limit in any 24 hours").selectOption("2 messages");
  await inspect(page, "store-consent");
  await press(page, "Approve");
  await shows(page, "may contact your agent");

  // The agent has its relationship from the token response.
  const { relationship } = await eventually(async () =>
    (await owner(demo)).links.find((it) => it.id === id && it.relationship),
  );
  const path = `/relationships/${relationship.id}`;
  const { customer_id, limits } = await demo.company(path);
  assert.deepEqual([customer_id, limits.max_per_day], ["cus_a", 2]);
  const { consents } = await demo.company("/customers/cus_a/consents");
  assert.equal(consents[0].evidence.method, "password");
  const send = (key) =>
    demo.company(`${path}/requests`, question("P-1042"), { "idempotency-key": key });
  assert.equal((await send("before")).delivery, "entregado");

  await page.goto(await page.locator("[part=link]").getAttribute("href"));
  assert.equal(page.url(), demo.site);
  await page.getByText("1 message sent").click();
  await shows(page, "Is <b>P-1042</b> yours?");
  await page.getByText("Stop contact", { exact: true }).click();
  await inspect(page, "store-agents");
  await press(page, "Yes, stop contact");
  await shows(page, "will no longer contact");
  assert.equal((await demo.company(path)).revoked.by, "usuario");
  assert.equal((await send("after")).error, "relationship_revoked");
});

test("the short link asks for the code, and signing out closes the elements' route", async (t) => {
  const { consent } = await askForConsent();
  const page = await open(t, consent.url.split("?")[0]);
  await signIn(page, "bruno@example.com");
  await page.getByLabel("Enter the code").fill(` ${consent.user_code.toLowerCase()} `);
  await press(page, "Continue");
  await press(page, "Deny");
  await shows(page, "Nothing was allowed");

  const status = () =>
    page.evaluate(async () => (await fetch("/account/vxp/relationships")).status);
  assert.equal(await status(), 200);
  await press(page, "Sign out");
  await page.getByLabel("Password").waitFor();
  assert.equal(await status(), 401);
});

test("an ended session leads to the sign-in and back, and the card names the account", async (t) => {
  const { consent } = await askForConsent();
  const page = await open(t, consent.url);
  await signIn(page, "bruno@example.com");
  await shows(page, "Signed in as bruno@example.com");
  await page.getByRole("link", { name: "Use another account" }).click();
  await signIn(page, "ana@example.com");
  await shows(page, "Signed in as ana@example.com");
  await page.context().clearCookies();
  await press(page, "Deny");
  await page.getByRole("link", { name: "Sign in" }).click();
  await signIn(page, "ana@example.com");
  await shows(page, consent.user_code);
});

test("the site follows the browser's language, and without scripts says what to do", async (t) => {
  for (const [options, expected] of [
    [{ locale: "es-CL" }, "Agentes conectados a tu cuenta"],
    [{ locale: "de-DE" }, "verbundene Agenten"],
    [{ locale: "es-CL", javaScriptEnabled: false }, "necesita JavaScript"],
  ]) {
    const page = await browser.newPage(options);
    t.after(() => page.close());
    await page.goto(demo.site);
    await page.locator("[name=email]").fill("ana@example.com");
    await page.locator("[name=password]").fill("oak-and-iron");
    await page.keyboard.press("Enter");
    await page.locator("[action$=sign-out]").waitFor();
    if (options.javaScriptEnabled ?? true) await shows(page, expected);
    else assert.match(await page.locator("main").innerText(), new RegExp(expected));
  }
});
