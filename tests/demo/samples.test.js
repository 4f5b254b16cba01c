import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { temporaryFolder } from "../support/state-folder.js";
import { startDemo } from "./demo.js";

test("the demo's button fills the console with customers who can be found and reviewed", async (t) => {
  const [demo, browser] = [await startDemo(temporaryFolder()), await launchBrowser()];
  t.after(() => Promise.all([browser.close(), demo.stop()]));
  const page = await browser.newPage();
  page.setDefaultTimeout(400_000);
  await page.goto(demo.page);
  await page.getByRole("button", { name: "Make sample customers" }).dblclick();
  assert.equal(
    await page.getByText(/^The console has|^Only/).textContent(),
    "The console has 240 sample customers.",
  );
  await eventually(
    async () => (await demo.company("/relationships?limit=500")).relationships.length === 240,
  );

  await page.getByRole("link", { name: "The store's console" }).click();
  assert.equal(page.url(), demo.announced.console);
  await page.getByRole("link", { name: /^[1-9]\d* waiting for review/ }).waitFor();
  await page.goto(`${demo.announced.console}#/customers?find=Sample8@example.com`);
  await page.getByRole("link", { name: "sample_8", exact: true }).waitFor();
});
