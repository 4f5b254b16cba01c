// <vxp-consent> in a company's own page, whose server passes its calls on to the company's API.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { serve } from "../support/server.js";
import { startWorld } from "../support/world.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");
const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

const world = await startWorld();
const { company, backend } = world;
const { ask } = hostedCustomers(world);

const routes = {};
const site = await serve(async (request) => {
  const { pathname } = new URL(request.url);
  if (routes[pathname]) return routes[pathname](request);
  const type = pathname.endsWith(".wasm") ? "application/wasm" : "text/javascript";
  const file = await readFile(join(DIST, basename(pathname))).catch(() => null);
  return new Response(file, { status: file ? 200 : 404, headers: { "content-type": type } });
});
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), site.close()]));

const press = (page, name) => page.getByRole("button", { name }).click();
const shows = (page, text) => page.getByText(text).waitFor();
const register = (page, url = "/consent.js") =>
  page.evaluate((it) => import(it).then(() => {}), url);
const events = (page) => page.evaluate(() => window.seen);

async function inspect(page, state) {
  await screenshot(page, `consent-element-${state}`);
  await assertAccessible(page);
}

/** A request, served at `/api` as its customer's. */
async function pending() {
  const asked = await ask();
  const [code, customer] = [asked.device.user_code, asked.customer.id];
  routes["/api"] = async (request) => {
    const { status, body } =
      request.method === "POST"
        ? await company.decide(code, customer, await request.json())
        : await company.get(
            `/consents/${code}${new URL(request.url).search}&customer_id=${customer}`,
          );
    return Response.json(body, { status });
  };
  return { ...asked, view: ok(await company.view(code, customer)) };
}

/** Opens a page with this body. The element is not yet registered. */
async function open(t, body, { policy = STRICT, lang = "en" } = {}) {
  const headers = { "content-type": "text/html; charset=utf-8", "content-security-policy": policy };
  routes["/"] = () =>
    new Response(`<!doctype html><html lang="${lang}"><title>Alder</title>${body}`, { headers });
  const page = await browser.newPage({ viewport: { width: 420, height: 400 } });
  t.after(() => page.close());
  await page.goto(site.url);
  await page.evaluate(() => {
    window.seen = [];
    for (const name of ["vxp-decision", "vxp-decided", "vxp-error"]) {
      addEventListener(name, ({ detail }) => window.seen.push(detail.code ?? name));
    }
  });
  return page;
}

test("importing the entry in Node does not throw", async () => {
  assert.equal(typeof (await import("vxp-relationship/consent")).ConsentElement, "function");
});

test("with src, it loads in the page's language, posts once and shows the outcome", async (t) => {
  const { redeem } = await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`, { lang: "es-CL" });
  await register(page);
  await register(page, "/consent.js?again");
  await page.getByRole("checkbox").check();
  await page.getByRole("button", { name: "Aprobar" }).dblclick();
  await shows(page, "Solicitud aprobada");
  assert.deepEqual(await events(page), ["vxp-decision", "vxp-decided"]);
  assert.equal(await page.locator("h2:focus").count(), 1);
  assert.equal(ok(await redeem()).relationships.length, 1);
});

test("it shows that it is loading, then a failure, and recovers", async (t) => {
  const { redeem } = await pending();
  const [api, held] = [routes["/api"], Promise.withResolvers()];
  routes["/api"] = () => held.promise;
  const page = await open(t, `<vxp-consent src="/api">\n</vxp-consent>`);
  await register(page);
  await shows(page, "Loading…");
  await inspect(page, "loading");
  held.resolve(Response.error());
  await shows(page, "could not load this request");
  await inspect(page, "failed");
  routes["/api"] = api;
  await press(page, "Try again");
  await page.getByRole("checkbox").check();

  for (const failure of [Response.error, () => Response.redirect(site.url, 303)]) {
    routes["/api"] = failure;
    await press(page, "Approve");
    await shows(page, "could not confirm your answer");
  }
  await inspect(page, "unsent");
  routes["/api"] = api;
  await press(page, "Approve");
  await shows(page, "may contact your agent");
  assert.equal(ok(await redeem()).relationships.length, 1);
});

test("a request that changed, or was answered elsewhere, is loaded again", async (t) => {
  const { device, customer, redeem } = await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await shows(page, "Middlemarch");
  t.mock.method(backend.on, "resource.describe", () => ({ description: "Emma" }));
  await press(page, "Approve");
  await shows(page, "This request changed");
  await shows(page, "Emma");

  ok(await company.decide(device.user_code, customer.id, { approved: false, relationship: false }));
  await press(page, "Approve");
  await shows(page, "already answered");
  await inspect(page, "decided");
  refused(await redeem(), 400, "access_denied");
});

test("properties work before and after the upgrade, and a form gets the decision", async (t) => {
  const { view } = await pending();
  const posted = Promise.withResolvers();
  routes["/form"] = async (request) => {
    posted.resolve(Object.fromEntries(await request.formData()));
    return new Response(null, { status: 204 });
  };
  const page = await open(
    t,
    `<form method="post" action="/form"><vxp-consent></vxp-consent></form>`,
  );
  const assign = (members) =>
    page.locator("vxp-consent").evaluate((it, all) => void Object.assign(it, all), members);
  await assign({ src: "/api", locale: "es", name: "early" });
  await register(page);
  await shows(page, "Aprobar");
  await assign({ src: null, locale: undefined, name: "answer", view });
  await page.getByRole("checkbox", { name: "Let Alder Library" }).check();
  // A framework assigns an equal view on every render.
  await assign({ view });
  await press(page, "Approve");
  const decision = { approved: true, relationship: true, view_id: view.view_id };
  assert.deepEqual(await posted.promise, { answer: JSON.stringify(decision) });
});

test("a listener can cancel a decision, or send it its own way", async (t) => {
  const { redeem } = await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await page.evaluate(() =>
    addEventListener("vxp-decision", (event) =>
      event.detail.approved ? event.respondWith(new Response("{}")) : event.preventDefault(),
    ),
  );
  await press(page, "Deny");
  await press(page, "Approve");
  await shows(page, "You did not allow Alder Library to contact your agent");
  refused(await redeem(), 400, "authorization_pending");
});

test("custom properties and parts theme it", async (t) => {
  await pending();
  routes["/theme.css"] = () =>
    new Response("body { --vxp-accent: rgb(0, 90, 0) } ::part(title) { font-size: 30px }", {
      headers: { "content-type": "text/css" },
    });
  const page = await open(t, `<link rel="stylesheet" href="/theme.css"><vxp-consent src="/api">`);
  await register(page);
  const style = (part, name) =>
    page.locator(`[part~=${part}]`).evaluate((it, key) => getComputedStyle(it)[key], name);
  assert.equal(await style("approve", "color"), "rgb(0, 90, 0)");
  assert.equal(await style("title", "fontSize"), "30px");
});

test("an unknown code and a malformed view are reported", async (t) => {
  routes["/api"] = () => Response.json({ error: "consent_not_found" }, { status: 404 });
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent><vxp-consent view="{}">`);
  await register(page);
  await shows(page, "could not find that code");
  await shows(page, "could not load this request");
  assert.deepEqual((await events(page)).toSorted(), ["consent_not_found", "invalid_view"]);
});

test("where the policy blocks wasm, the fallback stays and the error names the keyword", async (t) => {
  await pending();
  const body = `<vxp-consent src="/api"><a href="/plain">Answer here</a></vxp-consent>`;
  const page = await open(t, body, { policy: "script-src 'self'" });
  const error = await page.evaluate(() => {
    void import("/consent.js");
    return new Promise((resolve) =>
      addEventListener("vxp-error", ({ detail }) => resolve(`${detail.code} ${detail.message}`)),
    );
  });
  assert.match(error, /^wasm_blocked .*'wasm-unsafe-eval'/);
  assert.ok(await page.getByRole("link", { name: "Answer here" }).isVisible());
});
