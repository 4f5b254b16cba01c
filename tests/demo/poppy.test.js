// The hotel's "hold or release" in a Poppy conversation, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, screenshot } from "../support/browser.js";
import { temporaryFolder } from "../support/state-folder.js";
import { owner, row, startDemo } from "./demo.js";

const demo = await startDemo(temporaryFolder());
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), demo.stop()]));

test("the agent asks in words, the guest approves, and the answer releases the room", async () => {
  const context = await browser.newContext({
    locale: "en-US",
    viewport: { width: 1280, height: 800 },
  });
  context.setDefaultTimeout(90_000);
  const errors = [];
  context.on("weberror", (failure) => errors.push(failure.error()));
  const page = await context.newPage();
  await page.goto(demo.page);
  await page.getByRole("link", { name: "Hotel over Poppy" }).click();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  async function reaches(heading, picture) {
    await page.getByRole("heading", { name: heading }).waitFor();
    await screenshot(page, `demo-poppy-${picture}`);
  }

  /** Opens the page that the phone links to, and enters the code that this brings. */
  async function identify() {
    const code = page.locator(".phone .code");
    const [stale] = await code.allTextContents();
    const [hosted] = await Promise.all([
      context.waitForEvent("page"),
      page.getByRole("link", { name: "Open the consent page" }).click(),
    ]);
    await hosted
      .locator("[name=contact]")
      .fill(await page.locator(".phone .copyable").first().textContent());
    await hosted.keyboard.press("Enter");
    const fresh = stale ? code.filter({ hasNotText: stale }) : code;
    await hosted.locator("[name=code]").fill(await fresh.textContent());
    await hosted.keyboard.press("Enter");
    await hosted.locator("vxp-consent:defined").waitFor();
    return hosted;
  }
  const approve = (hosted) => hosted.locator("[name=decision][value=approve]:visible").click();

  await reaches("Start with the agent", "1-ask");
  await press("Ask in words");
  await reaches("Let the agent sign in", "2-sign-in");
  await approve(await identify());

  await page.getByText("The company made an offer").waitFor();
  await reaches("The hotel makes an offer", "3-offer");
  const offer = await identify();
  await offer.locator("[name=relationship]:visible").check();
  await approve(offer);

  await page.getByText("Agreement verified in this browser").waitFor();
  await press("Ask: hold or release?");
  await page.getByText("Request verified in this browser").waitFor();
  await reaches("The question goes to the agent", "4-question");
  await press("Release");
  await page.getByText("Receipt verified in this browser").waitFor();
  await page.getByText("Released", { exact: true }).waitFor();
  await reaches("The hotel acted on the answer", "5-answered");

  const [{ relationship }] = (await owner(demo)).links;
  const path = `/relationships/${relationship.id}`;
  assert.equal((await demo.hotel(path)).inbox, "poppy:conversation");
  const [{ target, question }] = (await demo.hotel(`${path}/outbox`)).outbox;
  assert.equal(question.decision, "liberar");
  assert.equal(row(demo, "hotel", "bookings", target.id).status, "released");

  await press("Revoke");
  await page
    .getByRole("region", { name: "'s agent" })
    .getByText("Revoked", { exact: true })
    .waitFor();
  await press("Ask: hold or release?");
  await reaches("No agreement, no message", "6-refused");
  await press("Play again");
  await page.getByRole("button", { name: "Ask in words" }).waitFor();
  assert.deepEqual(errors, []);
});
