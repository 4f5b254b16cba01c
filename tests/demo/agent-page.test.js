// Proposals on the example agent's own page, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { temporaryFolder } from "../support/state-folder.js";
import { order, relate, startDemo } from "./demo.js";

const demo = await startDemo(temporaryFolder());
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), demo.stop()]));

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

test("the owner counters, accepts and declines, and this browser verifies each proof", async () => {
  const { relationship } = await relate(demo);
  const page = await browser.newPage({ locale: "en-US", viewport: { width: 390, height: 760 } });
  page.setDefaultTimeout(90_000);
  await page.goto(demo.agent);
  await page.getByLabel("Owner's secret").fill(demo.ownerSecret);
  await press(page, "Unlock");

  async function propose(id) {
    const body = {
      action: "despacho.proponer_cambio",
      target: { id, customer_id: "cus_a" },
      parameters: { delivery_date: inDays(10) },
    };
    const path = `/relationships/${relationship.id}/requests`;
    assert.equal((await demo.company(path, body, { "idempotency-key": id })).status, 201);
    return page.getByRole("article", { name: "Proposal" }).filter({ hasText: id });
  }

  const first = await propose("P-1042");
  await first.getByText("Ask for other terms").click();
  await first.getByLabel("Delivery date").fill(inDays(400));
  await press(first, "Counter");
  await page.getByRole("alert").getByText("Delivery date out of range").waitFor();
  await first.getByLabel("Delivery date").fill(inDays(12));
  await press(first, "Counter");
  await first.getByText("Revision 2").waitFor();
  await first.and(page.locator("[aria-busy=false]")).waitFor();
  await screenshot(page, "agent-page-counter");
  await assertAccessible(page);
  await press(first, "Accept");
  await first.getByText("Proof verified in this browser").waitFor();
  await first.getByText("Approved by you").waitFor();
  assert.equal(order(demo, "P-1042").delivery_date, inDays(12));

  const unmoved = order(demo, "P-1043");
  const second = await propose("P-1043");
  await press(second, "Decline");
  await second.getByText("Proof verified in this browser").waitFor();
  assert.equal(await second.getByText("Approved by you").count(), 0);
  assert.deepEqual(order(demo, "P-1043"), unmoved);
  await screenshot(page, "agent-page-proof");
});
