// The elements, for a person who approves one agent twice.

import assert from "node:assert/strict";
import { test } from "node:test";
import { elementsHandler } from "../support/elements.js";
import { ok, refused } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { inspect, press, register, shows, startSite } from "../support/site.js";
import { startWorld } from "../support/world.js";

const PATH = "/vxp/relationships";

const { edge, company, agent, establish } = await startWorld();
const { routes, open } = await startSite();

async function approvedTwice() {
  const first = await establish({ capability: true });
  return [first, await establish({ customer: first.customer, actions: [NOTICE] })];
}

async function stopContact(t, serve) {
  routes[PATH] = serve;
  const page = await open(t, `<vxp-relationships src="${PATH}"></vxp-relationships>`);
  await register(page);
  await page.locator("summary", { hasText: "Stop contact" }).first().click();
  await inspect(page, "approved-twice");
  await press(page, "Yes, stop contact");
  return page;
}

test("the consent card says that approving may replace what the agent has", async (t) => {
  const { customer } = await establish();
  const path = `/vxp/consents/${ok(await agent.requestConsent()).user_code}`;
  routes[path] = elementsHandler(edge, () => customer);
  const page = await open(t, `<vxp-consent src="${path}"></vxp-consent>`);
  await register(page);
  await shows(page, /already connected.*may replace/);
  await inspect(page, "consent-already-connected");
});

test("a server that ends only one of two approvals is not reported as done", async (t) => {
  const [{ customer }] = await approvedTwice();
  const page = await stopContact(t, async (request) => {
    if (request.method === "POST") {
      const { relationship_id } = await request.json();
      ok(await company.delete(`/customers/${customer}/relationships/${relationship_id}`));
    }
    return Response.json(ok(await company.get(`/customers/${customer}/overview`)));
  });
  await shows(page, "We could not confirm that this was stopped");
  assert.equal(await page.locator("[part=confirmation]").count(), 0);
});

test("through the handler the agent is one card, and stopping it stops both", async (t) => {
  const both = await approvedTwice();
  const handler = elementsHandler(edge, () => both[0].customer);
  const page = await stopContact(t, handler);
  await shows(page, "will no longer contact that agent");
  assert.equal(await page.locator("[part=connection]").count(), 1);
  await inspect(page, "approved-twice-stopped");
  for (const { send } of both) refused(await send({ action: NOTICE }), 403, "relationship_revoked");
});
