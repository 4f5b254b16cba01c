// The main paths in Firefox, which Puppeteer drives through WebDriver BiDi.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import puppeteer from "puppeteer-core";
import { findBrowser } from "../support/browser.js";
import { elementsHandler } from "../support/elements.js";
import { eventually } from "../support/eventually.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok } from "../support/http.js";
import { serve } from "../support/server.js";
import { startWorld } from "../support/world.js";
import { DIST } from "../verify/runtimes.js";

const world = await startWorld({ config: { theme: { light: { background: "#eef6f0" } } } });
const { edge, company, establish } = world;
const { ask } = hostedCustomers(world);

let signedIn;
const elements = elementsHandler(edge, () => signedIn);
const PAGE = `<!doctype html><html lang="en"><script type="module" src="/consent.js"></script>
  <vxp-consent src="/vxp/consents/"></vxp-consent>
  <vxp-relationships src="/vxp/relationships"></vxp-relationships>`;
const site = await serve(
  new Hono()
    .all("/vxp/*", (c) => elements(c.req.raw))
    .get("/", (c) => c.html(PAGE))
    .use(serveStatic({ root: DIST })).fetch,
);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findBrowser("VXP_FIREFOX", ["firefox-esr", "firefox"]),
  // With no names resolved, Firefox makes no connection of its own.
  extraPrefsFirefox: { "network.dns.disabled": true, "intl.accept_languages": "en" },
  timeout: 120_000,
});
after(() => Promise.all([browser.close(), site.close()]));

async function open(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  page.setDefaultTimeout(90_000);
  await page.goto(url);
  // Puppeteer's own waits miss what changes inside a shadow root.
  const find = (selector) => eventually(() => page.$(`pierce/${selector}`));
  const click = async (selector) => (await find(selector)).click();
  const leave = (action) => Promise.all([page.waitForNavigation(), action()]);
  return {
    page,
    find,
    click,
    type: async (selector, text) => (await find(selector)).type(text),
    shows: (text) => eventually(() => page.$(`::-p-text(${text})`)),
    /** Presses a button that loads another page. */
    submit: (selector) => leave(() => click(selector)),
    upgraded: () => page.waitForFunction(() => !document.querySelector("[part=card]")),
  };
}

async function signIn({ type, submit }, customer) {
  const earlier = customer.sent().length;
  await type("[name=contact]", customer.email);
  await submit("button.only");
  await type("[name=code]", (await eventually(() => customer.sent()[earlier])).data.code);
  await submit("button.only");
}

test("on the hosted pages a person signs in, allows less in another language, and revokes", async (t) => {
  const { link, customer, redeem } = await ask();
  const tab = await open(t, link);
  const background = () => getComputedStyle(document.documentElement).backgroundColor;
  assert.equal(await tab.page.evaluate(background), "rgb(238, 246, 240)");
  await signIn(tab, customer);
  await tab.upgraded();
  await tab.click("[name=relationship]");
  await (await tab.find("[name=max_per_day]")).select("1");
  await tab.submit("button[lang=de]");
  await tab.upgraded();
  await tab.submit("[value=approve]");
  await tab.shows("Zugestimmt");
  const [{ relationship_id, limits }] = ok(await redeem()).relationships;
  assert.equal(limits.max_per_day, 1);

  await tab.page.goto(`${edge.issuer}/relationships`);
  await signIn(tab, customer);
  await tab.click("[part=stop] summary");
  await tab.submit("[name=relationship_id]");
  await tab.shows("will no longer contact");
  assert.equal(ok(await company.get(`/relationships/${relationship_id}`)).state, "revoked");
});

test("in the elements a person types the user code, approves, and revokes", async (t) => {
  const { device, customer, redeem } = await ask();
  signedIn = customer.id;
  const { page, click, type, shows } = await open(t, site.url);
  await type("input[name=user_code]", device.user_code);
  await page.keyboard.press("Enter");
  await click("[name=relationship]");
  await click("[value=approve]");
  await shows("may contact your agent");
  const [{ relationship_id }] = ok(await redeem()).relationships;

  await page.$eval("vxp-relationships", (it) => it.reload());
  await click("[part=stop] summary");
  await click("[name=relationship_id]");
  await shows("will no longer contact");
  assert.equal(ok(await company.get(`/relationships/${relationship_id}`)).state, "revoked");
});

test("the verification page tells a genuine agreement from a damaged one", async (t) => {
  const { agreement } = (await establish()).granted;
  const document = `${agreement} ${agreement.replace("eyJ", "eyK")}`;
  const form = new URLSearchParams({ company: edge.issuer, document });
  const { click, shows } = await open(t, `${site.url}/verify-page/#${form}`);
  await click("button.primary");
  await shows("This agreement is genuine");
  await shows("2 documents: 1 not valid, 1 genuine.");
});
