// The elements in Chromium, on pages and in sessions that get in their way.

import assert from "node:assert/strict";
import { test } from "node:test";
import { elementsHandler } from "../support/elements.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { inspect, press, register, shows, startSite } from "../support/site.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, backend, company } = world;
const { ask } = hostedCustomers(world);
const { routes, open, url: origin } = await startSite();

/** A request in `<vxp-consent>`. A test may change `session.customer`, and replace `routes[path]`. */
async function pending(t, { attributes = "", page: pageOptions, ...options } = {}) {
  const asked = await ask(options);
  const session = { customer: { id: asked.customer.id, name: "ana@example.com" } };
  const path = `/vxp/consents/${asked.device.user_code}`;
  routes[path] = elementsHandler(edge, () => session.customer);
  const page = await open(
    t,
    `<vxp-consent src="${path}" ${attributes}></vxp-consent>`,
    pageOptions,
  );
  await register(page);
  await shows(page, "Signed in as ana@example.com");
  return { ...asked, session, path, page };
}

for (const capability of [false, true]) {
  test(`a decision is bound to the account that was shown, capability: ${capability}`, async (t) => {
    const { page, session, redeem } = await pending(t, { capability });
    session.customer = { id: "bruno", name: "bruno@example.com" };
    await page.locator("[name=relationship]").check();
    await press(page, "Approve");
    await shows(page, "Signed in as bruno@example.com");
    refused(await redeem(), 400, "authorization_pending");
    assert.deepEqual(ok(await company.get("/customers/bruno/consents")).consents, []);
  });
}

test("after an approval whose answer was lost, Deny says what was decided and how to stop it", async (t) => {
  const { page, path, device } = await pending(t);
  const handler = routes[path];
  routes[path] = (request) => handler(request).then(() => new Response(null, { status: 504 }));
  await page.locator("[name=relationship]").check();
  await press(page, "Approve");
  await shows(page, "could not confirm your answer");
  routes[path] = handler;
  await press(page, "Deny");
  await shows(page, "You approved it, and allowed Alder Library to contact your agent");
  await page.getByRole("link", { name: "Your connected agents" }).waitFor();
  assert.doesNotMatch(ok(await company.view(device.user_code, "another")).message, /approved/);
});

test("Deny works while the backend describes nothing", async (t) => {
  const { page, redeem } = await pending(t);
  t.mock.method(backend.on, "resource.describe", () => Response.error());
  await press(page, "Deny");
  await shows(page, "Nothing was allowed");
  refused(await redeem(), 400, "access_denied");
});

test("narrowed choices outlast a sign-in and a language, and stay off another request", async (t) => {
  const { page, session, redeem } = await pending(t);
  const assign = (members) =>
    page.locator("vxp-consent").evaluate((it, all) => void Object.assign(it, all), members);
  await page.locator("[name=relationship]").check();
  await page.getByLabel("Limit in any 24 hours").selectOption("1");
  const { customer } = session;
  session.customer = null;
  await press(page, "Approve");
  await shows(page, "Nothing was changed");
  assert.equal(
    await page.getByRole("link", { name: "Sign in" }).getAttribute("href"),
    `${origin}/`,
  );
  await inspect(page, "consent-element-session-ended");
  session.customer = customer;
  await press(page, "Try again");
  await assign({ locale: "fr" });
  await press(page, "Approuver");
  await shows(page, "Demande approuvée");
  assert.equal(ok(await redeem()).relationships[0].limits.max_per_day, 1);

  const src = `/vxp/consents/${ok(await world.agent.requestConsent()).user_code}`;
  routes[src] = elementsHandler(edge, () => customer);
  await assign({ src });
  assert.equal(await page.locator("[name=relationship]").isChecked(), false);
});

test("the wrong account is offered the company's sign-in", async (t) => {
  const { page, session } = await pending(t, { attributes: 'sign-in-url="/login"' });
  session.customer = "someone-else";
  await page.locator("vxp-consent").evaluate((it) => it.reload());
  await shows(page, "not for this account");
  const link = page.getByRole("link", { name: "Use another account" });
  assert.equal(await link.getAttribute("href"), "/login");
});

for (const src of ["/vxp/consents/", "/vxp/consents/null"]) {
  test(`with ${src}, it asks for the user code, and again after a wrong one`, async (t) => {
    const { device, customer } = await ask();
    for (const code of ["BBBBBBBB", device.user_code.replace("-", "")]) {
      routes[`/vxp/consents/${code}`] = elementsHandler(edge, () => customer.id);
    }
    const page = await open(t, `<vxp-consent src="${src}"></vxp-consent>`);
    await register(page);
    await page.getByLabel("Enter the code from your agent").fill("BBBB-BBBB");
    await press(page, "Continue");
    await shows(page, "could not find that code");
    assert.equal(await page.locator("input:focus").evaluate((it) => it.tabIndex), 0);
    await inspect(page, "consent-element-user-code");
    await page.getByLabel("Enter the code from your agent").fill(` ${device.user_code} `);
    await page.keyboard.press("Enter");
    await press(page, "Deny");
    await shows(page, "Nothing was allowed");
  });
}

test("it renders where the page requires Trusted Types", async (t) => {
  const policy = "require-trusted-types-for 'script'; trusted-types vxp-relationship";
  const { page } = await pending(t, { page: { policy } });
  await press(page, "Deny");
  await shows(page, "Nothing was allowed");
});

test("inside another element's shadow root it has the page's language, and a waiting agent its terms", async (t) => {
  const { customer } = await world.approve({ capability: true, limits: { max_per_day: 2 } });
  routes["/vxp/relationships"] = elementsHandler(edge, () => customer);
  const element = `<vxp-relationships src="/vxp/relationships"></vxp-relationships>`;
  const body = `<div><template shadowrootmode="open">${element}</template></div>`;
  const page = await open(t, body, { lang: "es" });
  await register(page);
  for (const text of [
    "Conectando",
    "a book was recalled",
    "2 mensajes",
    "Por 30 días",
    "Middlemarch",
  ]) {
    await shows(page, text);
  }
  await inspect(page, "relationships-element-connecting");
});
