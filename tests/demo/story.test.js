// Clicks through the demo in Chromium.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser, screenshot } from "../support/browser.js";
import { approve, owner, question, startDemo, temporaryFolder } from "./demo.js";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };

let demo;
let browser;
before(async () => {
  demo = await startDemo(temporaryFolder());
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), demo?.stop()]));

async function open(t, url, options) {
  const context = await browser.newContext({
    locale: "en-US",
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(90_000);
  const errors = [];
  context.on("weberror", (failure) => errors.push(failure.error()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const sees = (scope, text) => scope.getByText(text).first().waitFor();
const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Signs in on the hosted page with the code from the mock phone, and gives that window. */
async function signIn(page) {
  const phone = region(page, "Ana's phone");
  const code = phone.locator(".code");
  const [stale] = await code.allTextContents();
  const [hosted] = await Promise.all([
    page.context().waitForEvent("page"),
    phone.getByRole("link", { name: "Open the consent page" }).click(),
  ]);
  await hosted.locator("[name=contact]").fill("ana@example.com");
  await hosted.keyboard.press("Enter");
  const fresh = stale ? code.filter({ hasNotText: stale }) : code;
  await hosted.locator("[name=code]").fill(await fresh.textContent());
  await hosted.keyboard.press("Enter");
  await hosted.locator("vxp-consent:defined").waitFor();
  return hosted;
}

async function play(page, name) {
  const agent = region(page, "Ana's agent");
  const order = (id) => region(page, "The store").getByRole("article", { name: `Order ${id}` });
  async function picture(step, heading) {
    await page.getByRole("heading", { name: heading }).waitFor();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.evaluate(() => scrollTo(0, 0));
    await screenshot(page, `demo-${name}-${step}`);
  }

  await picture("1-ask", "Start with the agent");
  await press(agent, "Ask for a relationship");

  const hosted = await signIn(page);
  await picture("2-consent", "You are Ana");
  await sees(hosted, (await agent.locator(".user-code").textContent()).trim());
  await hosted.locator("[name=relationship]:visible").check();
  await screenshot(hosted, `demo-${name}-2-hosted`);
  await hosted.locator("[name=decision][value=approve]:visible").click();

  await sees(agent, "Agreement verified in this browser");
  await order("P-1042").locator(".next").waitFor();
  await picture("3-question", "The store may now ask");
  await press(order("P-1042"), "Ask: confirm or block?");

  await sees(agent, "Request verified in this browser");
  await sees(agent, "40 cordless drills");
  await picture("4-answer", "The question goes to the agent");
  await press(agent, "Block");

  await sees(agent, "Receipt verified in this browser");
  await sees(order("P-1042"), "On hold");
  await picture("5-revoke", "The store acted on the answer");
  await press(region(page, "Ana's phone"), "Revoke");

  await picture("6-refusal", "Now the store tries again");
  await press(order("P-1043"), "Ask: confirm or block?");

  await sees(order("P-1043"), "relationship_revoked");
  await sees(agent, "Revoked");
  await picture("7-end", "No agreement, no message");

  const [{ relationship, messages }] = (await owner(demo)).links;
  assert.equal(messages.length, 1);
  assert.equal((await demo.company(`/relationships/${relationship.id}`)).revoked.by, "usuario");
  const { outbox } = await demo.company(`/relationships/${relationship.id}/outbox`);
  assert.deepEqual(
    outbox.map((record) => record.question.decision),
    ["bloquear"],
  );

  await press(page, "Play again");
  await sees(order("P-1042"), "Placed");
  await sees(agent, "The inbox is empty");
}

test("the whole story, from the agent's asking to the store's refusal", async (t) => {
  await play(await open(t, demo.page, { viewport: DESKTOP }), "desktop");
});

test("played again at a phone's width, after a denial", async (t) => {
  const url = demo.page.replace("127.0.0.1", "localhost");
  const page = await open(t, url, { viewport: PHONE, colorScheme: "dark" });
  await press(page, "Ask for a relationship");
  await (await signIn(page)).locator("[name=decision][value=deny]:visible").click();
  await sees(page, "No relationship was made");
  await play(page, "phone");

  await press(page, "Show me");
  await page.waitForFunction(
    () => document.querySelector(".next").getBoundingClientRect().bottom <= innerHeight,
  );
});

test("an action that the person leaves out is refused, and the demo says why", async (t) => {
  const page = await open(t, demo.page, { viewport: DESKTOP });
  await press(page, "Ask for a relationship");
  const hosted = await signIn(page);
  await hosted.locator("[name=relationship]:visible").check();
  await hosted.getByRole("checkbox", { name: "confirm or block" }).uncheck();
  await hosted.locator("[name=decision][value=approve]:visible").click();
  await press(page.getByRole("article", { name: "Order P-1042" }), "Ask: confirm or block?");
  await sees(page, "action_not_authorized");
  await sees(page, "What Ana allowed binds");
  await press(page, "Play again");
  await sees(page, "Start with the agent");
});

test("the agent's own page asks for the secret, then verifies, answers and revokes", async (t) => {
  const page = await open(t, demo.agent, { viewport: DESKTOP });
  await page.getByLabel("Owner's secret").fill("guess");
  await press(page, "Unlock");
  await sees(page.getByRole("alert"), "not the owner's secret");
  await page.getByLabel("Owner's secret").fill(demo.ownerSecret);
  await press(page, "Unlock");

  await page.getByLabel("A company's domain").fill(` ${demo.announced.issuer}/ `);
  await press(page, "Ask for a relationship");
  await page.getByRole("link", { name: "Open the consent page" }).waitFor();
  const { relationship } = await approve(demo);
  await demo.company(`/relationships/${relationship.id}/requests`, question("P-1043"), {
    "idempotency-key": "page",
  });

  await sees(page, "Is <b>P-1043</b> yours?");
  await press(page, "Confirm");
  await sees(page, "Receipt verified in this browser");
  await screenshot(page, "demo-agent-page");
  await press(page, "Revoke");
  await sees(page, "Revoked");
});
