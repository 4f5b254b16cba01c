// The hosted pages in Chromium, when something gets in the person's way.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { hostedCustomers, newAddress } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { inspect, press, shows } from "../support/site.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, backend, company, agent, establish } = world;
const { ask, newCustomer, directory } = hostedCustomers(world);
const browser = await launchBrowser();
after(() => browser.close());

const AGENTS = `${edge.issuer}/relationships`;

async function newPage(t, options) {
  const extraHTTPHeaders = { "cf-connecting-ip": newAddress() };
  const viewport = { width: 320, height: 600 };
  const context = await browser.newContext({
    locale: "en-US",
    viewport,
    extraHTTPHeaders,
    ...options,
  });
  t.after(() => context.close());
  return context.newPage();
}

async function enter(page, name, value) {
  await page.locator(`input[name=${name}]`).fill(value);
  await page.keyboard.press("Enter");
}

async function askForCode(page, customer, contact = customer.email) {
  const earlier = customer.sent().length;
  await enter(page, "contact", contact);
  return (await eventually(() => customer.sent()[earlier])).data.code;
}

async function signIn(page, url, customer) {
  await page.goto(url);
  await enter(page, "code", await askForCode(page, customer));
  await page.locator("[name=code]").waitFor({ state: "detached" });
}

const describingFails = (t) =>
  t.mock.method(backend.on, "resource.describe", () => Response.error());

test("a decision is not made for an account that signed in from another tab", async (t) => {
  const { link, customer: ana, redeem } = await ask({ capability: false });
  const [page, bruno] = [await newPage(t), newCustomer()];
  await signIn(page, link, ana);
  await shows(page, `Signed in as ${ana.email}`);
  await signIn(await page.context().newPage(), `${link}&restart=1`, bruno);
  await page.locator("[name=relationship]").check();
  await press(page, "Approve");
  await shows(page, "another account signed in");
  await shows(page, `Signed in as ${bruno.email}`);
  refused(await redeem(), 400, "authorization_pending");
});

test("after an approval whose answer was lost, Deny tells its customer what stands", async (t) => {
  const { link, customer } = await ask();
  const [page, stranger] = [await newPage(t), await newPage(t)];
  await signIn(page, link, customer);
  await page.locator("[name=relationship]").check();
  const lose = async (route) => {
    await route.fetch();
    await route.fulfill({ status: 204 });
  };
  await page.route("**/consent?*", lose, { times: 1 });
  await Promise.all([page.waitForResponse(/consent\?/), press(page, "Approve")]);
  await page.locator("#form").evaluate((form) => form.removeAttribute("aria-busy"));
  await press(page, "Deny");
  await shows(page, "You approved it, and allowed Alder Library to contact your agent");
  assert.equal(await page.locator("[part=link]").getAttribute("href"), `${AGENTS}?locale=en`);
  await inspect(page, "consent-decided-own");
  await stranger.goto(link);
  await shows(stranger, "It cannot be answered again");
});

test("two requests in two tabs each take their code", async (t) => {
  const { link, customer } = await ask();
  const first = await newPage(t);
  const second = await first.context().newPage();
  await first.goto(link);
  await second.goto(ok(await agent.requestConsent()).verification_uri_complete);
  const codes = [await askForCode(first, customer), await askForCode(second, customer)];
  for (const page of [first, second]) {
    await enter(page, "code", codes.shift());
    await shows(page, "Signed in as");
  }
  for (const page of [first, second]) {
    await press(page, "Deny");
    await shows(page, "Nothing was allowed");
  }
});

test("without scripts, a code that is posted twice signs in", async (t) => {
  const [{ link, customer }, page] = [await ask(), await newPage(t, { javaScriptEnabled: false })];
  await page.goto(link);
  const code = await askForCode(page, customer);
  // The second click of a double click drops the first one's answer, with its cookie.
  await page.route(
    "**/consent?*",
    async (route) => {
      const request = route.request();
      const headers = await request.allHeaders();
      await fetch(request.url(), {
        method: "POST",
        headers,
        body: request.postData(),
        redirect: "manual",
      });
      await route.continue();
    },
    { times: 1 },
  );
  await enter(page, "code", code);
  await shows(page, "Middlemarch");
});

test("when no code comes, the page shows the contact and what to do; the first code still works", async (t) => {
  const [{ link, customer }, page] = [await ask(), await newPage(t)];
  backend.on["code.send"] = () => new Response(null, { status: 500 });
  t.after(() => delete backend.on["code.send"]);
  await page.goto(link);
  const first = await askForCode(page, customer);
  await shows(page, `You entered ${customer.email}`);
  await shows(page, "If none comes, contact Alder Library");
  await inspect(page, "consent-no-code");
  await page.getByRole("link", { name: "Get a new code" }).click();
  assert.equal(await page.locator("[name=contact]").inputValue(), customer.email);
  await askForCode(page, customer);
  await enter(page, "code", first);
  await shows(page, "Middlemarch");
});

test("a phone is read as people paste and type it", async (t) => {
  const page = await newPage(t);
  for (const typed of ["+44\ufe0e 7700 900123", "+४४ ७७०० ९००१२३", "+44 (0)7700 900123"]) {
    const { link, customer } = await ask();
    directory.set("+447700900123", [customer.id]);
    await page.goto(link);
    await enter(page, "code", await askForCode(page, customer, typed));
    await shows(page, "Signed in as +447700900123");
  }
});

test("the wrong customer's look ends nothing for the agent", async (t) => {
  const [{ link, redeem }, page] = [await ask(), await newPage(t)];
  await signIn(page, link, newCustomer());
  await shows(page, "not for this account");
  refused(await redeem(), 400, "authorization_pending");
});

for (const javaScriptEnabled of [true, false]) {
  const scripts = javaScriptEnabled ? "with scripts" : "without scripts";
  const ready = (page) =>
    javaScriptEnabled && page.waitForFunction(() => !document.querySelector("[part=card]"));

  test(`${scripts}, Deny works while the backend describes nothing`, async (t) => {
    const [{ link, customer, redeem }, page] = [
      await ask(),
      await newPage(t, { javaScriptEnabled }),
    ];
    await signIn(page, link, customer);
    await ready(page);
    describingFails(t);
    await press(page, "Deny");
    await shows(page, "Nothing was allowed");
    refused(await redeem(), 400, "access_denied");
    const [decision] = ok(await company.get(`/customers/${customer.id}/consents`)).consents;
    assert.equal(decision.view_confirmed, false);
  });

  test(`${scripts}, narrowed choices outlast a retry and a change of language`, async (t) => {
    const [{ link, customer, redeem }, page] = [
      await ask(),
      await newPage(t, { javaScriptEnabled }),
    ];
    await signIn(page, link, customer);
    await ready(page);
    await page.locator("[name=relationship]").check();
    await page.getByLabel("Ask whether you want to keep a book").uncheck();
    await page.getByLabel("Limit in any 24 hours").selectOption("1");
    const outage = describingFails(t);
    await press(page, "Approve");
    await shows(page, "Something failed");
    outage.mock.restore();
    await press(page, "Try again");
    await shows(page, "Middlemarch");
    await ready(page);
    await press(page, "Deutsch");
    await press(page, "Zustimmen");
    await shows(page, "Zugestimmt");
    const [{ actions, limits }] = ok(await redeem()).relationships;
    assert.deepEqual([actions, limits.max_per_day], [[NOTICE], 1]);
  });
}

test("a link cannot check the relationship's box (R3)", async (t) => {
  const [{ link, customer }, page] = [await ask(), await newPage(t)];
  await signIn(page, link, customer);
  await page.goto(`${link}&relationship=on&show_again=`);
  assert.equal(await page.locator("[name=relationship]").isChecked(), false);
});

test("a copy of the cookie stops working when the person signs out", async (t) => {
  const [page, copy] = [await newPage(t), await newPage(t)];
  await signIn(page, AGENTS, newCustomer());
  await copy.context().addCookies(await page.context().cookies());
  await copy.goto(AGENTS);
  await shows(copy, "No agent is connected");
  await press(page, "Sign out");
  await shows(page, "Confirm that it is you");
  await copy.reload();
  await shows(copy, "Confirm that it is you");
});

test("a stop that is pressed after the sign-in has ended is made on signing in again", async (t) => {
  const [customer, page] = [newCustomer(), await newPage(t)];
  const { path } = await establish({ customer: customer.id });
  await signIn(page, AGENTS, customer);
  await page.getByText("Stop contact", { exact: true }).click();
  await edge.advance(601);
  await press(page, "Yes, stop contact");
  await shows(page, "Nothing was stopped yet");
  await inspect(page, "relationships-not-stopped");
  assert.equal(ok(await company.get(path)).state, "active");
  await press(page, "Español");
  await shows(page, "Aún no se detuvo nada");
  await enter(page, "code", await askForCode(page, customer));
  await shows(page, "ya no contactará a ese agente");
  assert.equal(ok(await company.get(path)).state, "revoked");
  await page.goto(AGENTS);
  await shows(page, "You stopped contact");
});
