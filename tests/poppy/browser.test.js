// From sign-in to a verified receipt, with both approvals made in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { startPoppyWorld } from "./world.js";

const { agent, company, newCustomer } = await startPoppyWorld();
const browser = await launchBrowser();
after(() => browser.close());

async function identify(page, link, customer) {
  const earlier = customer.sent().length;
  await page.goto(link);
  await page.locator("input[name=contact]").fill(customer.phone);
  await page.keyboard.press("Enter");
  const { data } = await eventually(() => customer.sent()[earlier]);
  await page.locator("input[name=code]").fill(data.code);
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => document.querySelector("vxp-consent")?.shadowRoot);
  await assertAccessible(page);
}

async function approve(page, name) {
  await screenshot(page, name);
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("heading", { name: "Approved" }).waitFor();
}

test("an agent without an inbox goes from sign-in to a verified receipt", async () => {
  const page = await browser.newPage({ locale: "en-US", viewport: { width: 390, height: 760 } });
  const [customer, user] = [newCustomer(), agent.user()];
  const conversation = await user.open();
  assert.match((await conversation.say("Please alert me")).text, /Sign in/);

  const device = ok(await agent.startSignIn());
  await identify(page, device.verification_uri_complete, customer);
  await approve(page, "poppy-sign-in");
  user.tokens = ok(await agent.redeem(device));

  await identify(page, (await conversation.say("Please alert me")).approval_url, customer);
  const box = page.getByRole("checkbox", { name: "Let Alder Library contact my agent" });
  assert.equal(await box.isChecked(), false);
  await box.check();
  await approve(page, "poppy-approval");
  const { rel } = await agent.verify((await conversation.next()).agreement, "vxp-relationship+jwt");

  ok(await company.send(`/relationships/${rel}`, requestBody(customer.id)), 201);
  const { content } = await agent.verify(
    (await conversation.next()).message,
    "vxp-company-request+jwt",
  );
  const { receipt } = await conversation.say("Keep it, please");
  const claims = await agent.verify(receipt, "vxp-reply-receipt+jwt");
  assert.deepEqual([claims.rel, claims.alert, claims.decision], [rel, content.alert_id, "keep"]);
});
