// <vxp-relationships> and its hosted page, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { elementsHandler } from "../support/elements.js";
import { hostedCustomers, newAddress } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, unique } from "../support/setup.js";
import { events, inspect, press, register, shows, startSite } from "../support/site.js";
import { startWorld } from "../support/world.js";

const PATH = "/vxp/relationships";
const ELEMENT = `<vxp-relationships src="${PATH}"></vxp-relationships>`;

const world = await startWorld();
const { edge, company, newAgent, establish } = world;
const { newCustomer } = hostedCustomers(world);
const { routes, open, browser } = await startSite();

const unfold = (page, text) => page.locator("summary", { hasText: text }).first().click();
const revokedBy = async ({ path }) => ok(await company.get(path)).revoked?.by;

/** A relationship that has carried an answered question and a notice, served at `PATH`. */
async function inUse(options) {
  const relationship = await establish({ capability: true, ...options });
  const { customer, user, send } = relationship;
  ok(await user.reply(ok(await send(), 201), "keep"));
  ok(await send({ action: NOTICE, summary: "Emma was recalled. Bring it back by Monday." }), 201);
  routes[PATH] = elementsHandler(edge, () => customer);
  return relationship;
}

async function signIn(t, customer, options) {
  const extraHTTPHeaders = { "cf-connecting-ip": newAddress() };
  const page = await browser.newPage({ locale: "en-US", extraHTTPHeaders, ...options });
  t.after(() => page.close());
  await page.goto(`${edge.issuer}/relationships`);
  await page.locator("[name=contact]").fill(customer.email);
  await page.keyboard.press("Enter");
  await page.locator("[name=code]").fill(await customer.code());
  await page.keyboard.press("Enter");
  await page.locator("[name=sign_out]").waitFor();
  return page;
}

test("the keyboard alone reads the messages, stops contact and disconnects", async (t) => {
  const relationship = await inUse();
  const page = await open(t, ELEMENT);
  await register(page);
  await shows(page, "1 left right now");
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await type("Tab", "Enter");
  await shows(page, "Your agent answered: Keep it");
  assert.doesNotMatch(await page.locator("[part=card]").innerText(), /loan\.[a-z]|rel_|dlg_|[{}]/);
  await type("Tab", "Enter");
  await inspect(page, "relationships-element-open");
  await type("Tab", "Enter");
  await page.locator("[part=confirmation]:focus", { hasText: "no longer contact" }).waitFor();
  await inspect(page, "relationships-element-stopped");
  assert.equal(await revokedBy(relationship), "usuario");
  ok(await relationship.user.refresh(relationship.tokens));

  await type("Tab", "Tab", "Enter", "Tab", "Enter");
  await shows(page, "That agent is disconnected");
  await inspect(page, "relationships-element-disconnected");
  refused(await relationship.user.refresh(relationship.tokens), 400, "invalid_grant");
  assert.deepEqual(await events(page), Array(2).fill(["vxp-revocation", "vxp-revoked"]).flat());
});

test("it shows loading and failures, and never claims a revocation that was lost", async (t) => {
  const relationship = await inUse();
  const [handler, held] = [routes[PATH], Promise.withResolvers()];
  routes[PATH] = () => held.promise;
  const page = await open(t, ELEMENT);
  await register(page);
  await shows(page, "Loading…");
  await inspect(page, "relationships-element-loading");
  held.resolve(Response.error());
  await shows(page, "could not load this");
  await inspect(page, "relationships-element-failed");
  routes[PATH] = handler;
  await press(page, "Try again");

  await unfold(page, "Disconnect");
  routes[PATH] = Response.error;
  await press(page, "Yes, disconnect");
  await shows(page, "could not confirm that this was stopped");
  await inspect(page, "relationships-element-unsent");
  assert.equal(await revokedBy(relationship), undefined);
  routes[PATH] = handler;
  await press(page, "Yes, disconnect");
  await shows(page, "That agent is disconnected");
  assert.equal(await revokedBy(relationship), "usuario");
});

test("it is empty for a new customer, and reload() shows an approval", async (t) => {
  const customer = unique("customer");
  routes[PATH] = elementsHandler(edge, () => customer);
  const page = await open(t, ELEMENT, { lang: "es" });
  await register(page);
  await shows(page, "No hay ningún agente");
  await inspect(page, "relationships-element-empty");
  await world.approve({ customer });
  await page.locator("vxp-relationships").evaluate((it) => it.reload());
  await shows(page, "Conectando");
  await inspect(page, "relationships-element-waiting");
});

test("markup and direction marks in a name or a summary stay inert, bounded text", async (t) => {
  const agent = await newAgent();
  agent.document.client_name = `<img src=x>\u202e${"W".repeat(150)}`;
  const { send } = await inUse({ user: await agent.user() });
  ok(await send({ summary: `<b>bold</b>\u202e ${"W".repeat(400)}` }), 201);
  const page = await open(t, ELEMENT);
  await register(page);
  await unfold(page, "3 messages sent");
  await shows(page, "<b>bold</b>");
  assert.equal(
    await page.locator("[part=agent-name]").textContent(),
    `<img src=x>${"W".repeat(48)}…`,
  );
  assert.equal(await page.locator("img, b").count(), 0);
  assert.doesNotMatch(await page.locator("[part=card]").textContent(), /\u202e/);
  await inspect(page, "relationships-element-long");
});

test("with a view set before the upgrade, a form gets the revocation", async (t) => {
  const { customer, id } = await inUse();
  const posted = Promise.withResolvers();
  routes["/form"] = async (request) => {
    posted.resolve(Object.fromEntries(await request.formData()));
    return new Response(null, { status: 204 });
  };
  const page = await open(t, `<form method="post" action="/form"><vxp-relationships>`);
  const view = ok(await company.get(`/customers/${customer}/overview`));
  await page.locator("vxp-relationships").evaluate((it, given) => void (it.view = given), view);
  await register(page);
  await unfold(page, "Stop contact");
  await press(page, "Yes, stop contact");
  assert.deepEqual(await posted.promise, { revocation: JSON.stringify({ relationship_id: id }) });
});

test("a server that acknowledges without a view is asked for one", async (t) => {
  const { customer } = await inUse();
  const handler = routes[PATH];
  routes[PATH] = async (request) => {
    if (request.method === "GET") return handler(request);
    const { relationship_id } = await request.json();
    ok(await company.delete(`/customers/${customer}/relationships/${relationship_id}`));
    return new Response(null, { status: 204 });
  };
  const page = await open(t, ELEMENT);
  await register(page);
  await unfold(page, "Stop contact");
  await press(page, "Yes, stop contact");
  await shows(page, "You stopped contact");
  assert.deepEqual(await events(page), ["vxp-revocation", "vxp-revoked"]);
});

test("without scripts, the hosted page shows the messages, revokes and signs out", async (t) => {
  const customer = newCustomer();
  const relationship = await inUse({ customer: customer.id });
  const page = await signIn(t, customer, { javaScriptEnabled: false });
  await unfold(page, "2 messages sent");
  await shows(page, "Your agent answered: Keep it");
  await unfold(page, "Disconnect");
  await press(page, "Yes, disconnect");
  await page.locator("[part=confirmation]:focus").waitFor();
  assert.equal(await revokedBy(relationship), "usuario");
  await press(page, "Sign out");
  await shows(page, "Confirm that it is you");
});

for (const [locale, width] of [
  ["en", 1100],
  ["es", 320],
]) {
  test(`the hosted page is accessible and fits ${width} px in ${locale}`, async (t) => {
    const customer = newCustomer();
    const ended = await inUse({ customer: customer.id });
    ok(await company.delete(`/delegations/${ended.decided.delegation_id}`));
    const relationship = await inUse({ customer: customer.id });
    const page = await signIn(t, customer, { locale, viewport: { width, height: 600 } });
    await page.locator("[part=messages] summary").first().click();
    await page.locator("[part=stop] summary").first().click();
    await inspect(page, `relationships-${locale}-open`);
    await page.locator("[name=relationship_id]").click();
    await page.locator("[part=confirmation]").waitFor();
    await inspect(page, `relationships-${locale}-stopped`);
    assert.equal(await revokedBy(relationship), "usuario");
  });
}
