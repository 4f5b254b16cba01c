// A relationship in a conversation, on the owner's page. No hint comes this way.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startPoppyWorld } from "../poppy/world.js";
import { launchBrowser } from "../support/browser.js";
import { ok } from "../support/http.js";
import { goTo, inspect, press, region, sees, startAgent } from "./agent.js";

const { edge, company, newCustomer, approve } = await startPoppyWorld();
const [agent, browser] = [await startAgent(), await launchBrowser()];
after(() => browser.close());

test("asking again says one thing, and a revocation at the company shows on the next visit", async (t) => {
  const customer = newCustomer();
  const page = await agent.unlock(await agent.open(t, browser));
  await goTo(page, "Companies");
  async function askAndSignIn() {
    await page.getByLabel("A company's domain").fill(new URL(edge.origin).host);
    await page.getByLabel("In a Poppy conversation").check();
    await press(page, "Ask for a relationship");
    ok(await company.decide(await page.locator(".user-code").innerText(), customer.id));
  }
  await askAndSignIn();
  await sees(page, "The company made an offer.");
  const approval_url = await page.getByText("Open the consent page").getAttribute("href");
  await approve({ approval_url }, customer);
  await sees(page, "Agreement verified");

  await askAndSignIn();
  const ended = region(page, "Ended");
  await sees(ended, "You had already allowed this company, so nothing changed.");
  assert.doesNotMatch(await ended.innerText(), /no relationship was made|failed/i);
  await inspect(page, "companies");

  const { relationship } = (await agent.overview()).links.find(({ state }) => state === "active");
  ok(await company.delete(`/relationships/${relationship.id}`));
  await page.reload();
  await sees(ended, "The relationship was revoked.");
});
