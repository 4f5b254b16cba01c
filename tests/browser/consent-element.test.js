// <vxp-consent> in a company's own page, whose server passes its calls on to the company's API.

import assert from "node:assert/strict";
import { test } from "node:test";
import { elementsHandler } from "../support/elements.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { events, inspect, press, register, shows, startSite } from "../support/site.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, company, backend } = world;
const { ask } = hostedCustomers(world);
const site = await startSite();
const { routes, open } = site;

/** A request, served at `/api` as its customer's. */
async function pending(options) {
  const asked = await ask(options);
  const [code, customer] = [asked.device.user_code, asked.customer.id];
  const handler = elementsHandler(edge, () => customer);
  routes["/api"] = (request) =>
    handler(new Request(request.url.replace("/api", `/consents/${code}`), request));
  return { ...asked, view: ok(await company.view(code, customer)) };
}

test("importing the entry in Node does not throw", async () => {
  const { ConsentElement, RelationshipsElement } = await import("vxp-relationship/consent");
  assert.deepEqual([typeof ConsentElement, typeof RelationshipsElement], ["function", "function"]);
});

test("with src, it loads in the page's language, posts once and shows the outcome", async (t) => {
  const { redeem } = await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`, { lang: "es-CL" });
  await register(page);
  await register(page, "/consent.js?again");
  await page.getByRole("checkbox").check();
  await page.getByRole("button", { name: "Aprobar" }).dblclick();
  await shows(page, "Solicitud aprobada");
  await inspect(page, "consent-element-approved");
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
  await inspect(page, "consent-element-loading");
  held.resolve(Response.error());
  await shows(page, "could not load this");
  await inspect(page, "consent-element-failed");
  routes["/api"] = api;
  await press(page, "Try again");
  await page.getByRole("checkbox").check();

  for (const failure of [Response.error, () => Response.redirect(site.url, 303)]) {
    routes["/api"] = failure;
    await press(page, "Approve");
    await shows(page, "could not confirm your answer");
  }
  await inspect(page, "consent-element-unsent");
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
  await inspect(page, "consent-element-decided");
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
  await inspect(page, "consent-element-unknown");
  await shows(page, "could not load this");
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

test("left unchecked, an approval grants the capability and no relationship", async (t) => {
  const { redeem } = await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await shows(page, "Middlemarch");
  await inspect(page, "consent-element-pending");
  await press(page, "Approve");
  await shows(page, "You did not allow");
  const { authorization_details, relationships = [] } = ok(await redeem());
  assert.deepEqual([authorization_details.length, relationships], [1, []]);
});

test("it asks again for a missing box or action, and takes a denial", async (t) => {
  const { redeem } = await pending({ capability: false });
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await press(page, "Approve");
  await shows(page, "Check the box");
  await page.getByRole("checkbox").check();
  for (const action of await page.locator("[type=checkbox][name=action]").all()) {
    await action.uncheck();
  }
  await press(page, "Approve");
  await shows(page, "Choose at least one");
  await inspect(page, "consent-element-no-actions");
  await press(page, "Deny");
  await shows(page, "Nothing was allowed");
  await inspect(page, "consent-element-denied");
  refused(await redeem(), 400, "access_denied");
});

test("it says when the session has ended, or the account is another", async (t) => {
  const { device, redeem } = await pending();
  const path = `/vxp/consents/${device.user_code}`;
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await shows(page, "Middlemarch");
  routes["/api"] = (request) =>
    elementsHandler(edge, () => null)(new Request(site.url + path, request));
  await press(page, "Approve");
  await shows(page, "You are not signed in");
  await inspect(page, "consent-element-signed-out");

  routes[path] = elementsHandler(edge, () => "someone-else");
  await page.locator("vxp-consent").evaluate((it, src) => void (it.src = src), path);
  await shows(page, "not for this account");
  await inspect(page, "consent-element-wrong-account");
  refused(await redeem(), 400, "authorization_pending");
});

test("it says when there were too many guesses", async (t) => {
  routes["/api"] = () => Response.json({ error: "rate_limited" }, { status: 429 });
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await shows(page, "too many attempts");
  await inspect(page, "consent-element-limited");
  assert.deepEqual(await events(page), ["rate_limited"]);
});

test("slots replace the texts that come before a view", async (t) => {
  routes["/api"] = Response.error;
  const slots = `<span slot="failed">Não foi possível.</span><span slot="retry">Repetir</span>`;
  const page = await open(t, `<vxp-consent src="/api">${slots}</vxp-consent>`, { lang: "pt" });
  await register(page);
  await shows(page, "Não foi possível.");
  await pending();
  await press(page, "Repetir");
  await shows(page, "Middlemarch");
});

test("a request that expires while it is read says so", async (t) => {
  await pending();
  const page = await open(t, `<vxp-consent src="/api"></vxp-consent>`);
  await register(page);
  await shows(page, "Middlemarch");
  await edge.advance(601);
  await press(page, "Approve");
  await shows(page, "This request has expired");
  await inspect(page, "consent-element-expired");
  assert.deepEqual(await events(page), ["vxp-decision", "consent_expired"]);
});
