// Clicks through the demo in Chromium, with a clock in workerd that stands still as Cloudflare's does.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { standingClock } from "../support/standing-clock.js";
import { temporaryFolder } from "../support/state-folder.js";
import { approve, order, owner, question, row, startDemo } from "./demo.js";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };

let demo;
let browser;
before(async () => {
  demo = await startDemo(temporaryFolder(), undefined, [], standingClock());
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

async function follow(page, name) {
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name }).click(),
  ]);
  return opened;
}

/** Signs in on a hosted page with the code from the mock phone, and gives that window. */
async function signIn(page, link = "Open the consent page", email = "ana@example.com") {
  const code = page.locator(".phone .code");
  const [stale] = await code.allTextContents();
  const hosted = await follow(page, link);
  await hosted.locator("[name=contact]").fill(email);
  await hosted.keyboard.press("Enter");
  const fresh = stale ? code.filter({ hasNotText: stale }) : code;
  await hosted.locator("[name=code]").fill(await fresh.textContent());
  await hosted.keyboard.press("Enter");
  return hosted;
}

async function signInToConsent(page) {
  const hosted = await signIn(page);
  await hosted.locator("vxp-consent:defined").waitFor();
  return hosted;
}

async function picture(page, name, heading) {
  await page.getByRole("heading", { name: heading }).waitFor();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.evaluate(() => scrollTo(0, 0));
  await screenshot(page, `demo-${name}`);
}

const STORE = {
  name: "store",
  api: (path) => demo.company(path),
  asked: "Order P-1042",
  question: "Ask: confirm or block?",
  answer: { button: "Block", decision: "bloquear", before: "Placed", after: "On hold" },
  moved: "Order P-1043",
  field: "New date",
  storedDay: () => order(demo, "P-1043").delivery_date,
};

const HOTEL = {
  name: "hotel",
  api: (path) => demo.hotel(path),
  asked: "Booking R-501",
  question: "Ask: hold or release?",
  answer: { button: "Release", decision: "liberar", before: "Booked", after: "Released" },
  moved: "Booking R-502",
  field: "Check-in",
  storedDay: () => row(demo, "hotel", "bookings", "R-502").check_in,
};

async function play(page, { name, api, answer, field, storedDay, ...cast }) {
  const agent = region(page, "Ana's agent");
  const card = (title) => region(page, `The ${name}`).getByRole("article", { name: title });
  const [asked, moved] = [card(cast.asked), card(cast.moved)];
  const step = (file, heading) => picture(page, `${name}-${file}`, heading);

  await step("1-ask", "Start with the agent");
  await press(agent, "Ask for a relationship");

  const hosted = await signInToConsent(page);
  await step("2-consent", "You are Ana");
  await sees(hosted, (await agent.locator(".user-code").textContent()).trim());
  await hosted.locator("[name=relationship]:visible").check();
  await screenshot(hosted, `demo-${name}-2-hosted`);
  await hosted.locator("[name=decision][value=approve]:visible").click();

  await sees(agent, "Agreement verified in this browser");
  await asked.locator(".next").waitFor();
  await step("3-question", `The ${name} may now ask`);
  await press(asked, cast.question);

  await sees(agent, "Request verified in this browser");
  await step("4-answer", "The question goes to the agent");
  await press(agent, answer.button);

  await sees(agent, "Receipt verified in this browser");
  await sees(asked, answer.after);
  await step("5-propose", `The ${name} acted on the answer`);
  const day = await moved.getByLabel(field).inputValue();
  await press(moved, "Propose");

  await agent.getByRole("button", { name: "Accept" }).waitFor();
  await step("6-accept", "The proposal goes to the agent");
  assert.notEqual(storedDay(), day);
  await press(agent, "Accept");

  await sees(agent, "Proof verified in this browser");
  await step("7-proof", "It ran once, and a proof shows it");
  assert.equal(storedDay(), day);
  await assertAccessible(page);
  const verifier = await follow(page, "Open its proof in the verifier");
  await press(verifier, "Check");
  await picture(verifier, `${name}-7-verifier`, "This proof is genuine: the operation succeeded");
  await verifier.close();
  await press(region(page, "Ana's phone"), "Revoke");

  await step("8-refusal", `The ${name} tries again`);
  await press(moved, cast.question);

  await sees(moved, "the relationship was revoked");
  await sees(agent, "Revoked");
  await step("9-end", "No agreement, no message");

  const [{ relationship, messages }] = (await owner(demo)).links;
  assert.equal(messages.length, 2);
  assert.equal((await api(`/relationships/${relationship.id}`)).revoked.by, "usuario");
  const { outbox } = await api(`/relationships/${relationship.id}/outbox`);
  assert.deepEqual(
    outbox.map((record) => record.question?.decision),
    [undefined, answer.decision],
  );

  await press(page, "Play again");
  await sees(asked, answer.before);
  await sees(agent, "The inbox is empty");
  assert.notEqual(storedDay(), day);
}

test("the store's story, from the agent's asking through a proof to the refusal", async (t) => {
  await play(await open(t, demo.page, { viewport: DESKTOP }), STORE);
});

test("the hotel's story at a phone's width, after a denial", async (t) => {
  const url = demo.page.replace("127.0.0.1", "localhost");
  const page = await open(t, url, { viewport: PHONE, colorScheme: "dark" });
  await page.getByRole("link", { name: "Hotel", exact: true }).click();
  await sees(page, "Let Hotel Luma reach me");
  await press(page, "Ask for a relationship");
  await (await signInToConsent(page)).locator("[name=decision][value=deny]:visible").click();
  await sees(page, "No relationship was made");
  await play(page, HOTEL);

  await press(page, "Show me");
  await page.waitForFunction(
    () => document.querySelector(".next").getBoundingClientRect().bottom <= innerHeight,
  );
});

test("Bruno consents on the store's site, staff review, and he revokes on the hosted page", async (t) => {
  const page = await open(t, demo.page, { viewport: DESKTOP });
  await page.getByRole("link", { name: "play as Bruno" }).click();
  await region(page, "Bruno's agent").waitFor();
  await press(page, "Ask for a relationship");
  const site = await follow(page, "decide on the store's own site");
  await site.getByLabel("Email").fill("bruno@example.com");
  await site.getByLabel("Password").fill("oak-and-iron");
  await press(site, "Sign in");
  await site.getByRole("checkbox", { name: "contact my agent" }).check();
  await site.locator("[name=decision][value=approve]:visible").click();

  await press(page, "Ask: confirm or block?");
  await press(page, "Confirm");
  await sees(page, "The store acted on the answer");
  await press(page, "Propose");
  await press(page, "Decline");
  await sees(page, "Nothing was changed");
  const day = await page.getByLabel("New date").inputValue();
  await press(page, "Propose");
  await press(page, "Accept");
  await picture(page, "review-1-waiting", "Review the change");
  assert.notEqual(order(demo, "P-2001").delivery_date, day);
  await press(page, "Approve");
  await sees(page, "Reviewed by the company's staff");
  await picture(page, "review-2-proof", "It ran once");
  assert.equal(order(demo, "P-2001").delivery_date, day);

  await sees(await follow(page, "The store's own site"), "3 messages sent");
  const hosted = await signIn(page, "The hosted relationships page", "bruno@example.com");
  await hosted.getByText("Stop contact", { exact: true }).click();
  await press(hosted, "Yes, stop contact");
  await sees(page, "The store tries again");
  await press(page, "Start over");
  await sees(page, "Start with the agent");
});

test("an action that the person leaves out is refused, and the demo says why", async (t) => {
  const page = await open(t, demo.page, { viewport: DESKTOP });
  await press(page, "Ask for a relationship");
  const hosted = await signInToConsent(page);
  await hosted.locator("[name=relationship]:visible").check();
  await hosted.getByRole("checkbox", { name: "confirm or block" }).uncheck();
  await hosted.locator("[name=decision][value=approve]:visible").click();
  await press(page.getByRole("article", { name: "Order P-1042" }), "Ask: confirm or block?");
  await sees(page, "the agreement does not allow this");
  await sees(page, "What Ana allowed binds");
  await press(page, "Play again");
  await sees(page, "Start with the agent");
});

test("with every booking released, the hotel's story goes on, and ticks only what was played", async (t) => {
  const page = await open(t, new URL("/hotel", demo.page).href, { viewport: DESKTOP });
  await press(page, "Ask for a relationship");
  const hosted = await signInToConsent(page);
  await hosted.locator("[name=relationship]:visible").check();
  await hosted.locator("[name=decision][value=approve]:visible").click();
  for (const id of ["R-501", "R-502"]) {
    const booking = page.getByRole("article", { name: `Booking ${id}` });
    if (id === "R-502") await booking.getByText("Send something else").click();
    await press(booking, HOTEL.question);
    await press(page, "Release");
    await sees(booking, "Released");
  }
  await press(page, "Restore the bookings");
  await page.locator(".next", { hasText: "Propose" }).waitFor();

  const verifier = await follow(page, "Open the agreement and its messages");
  await press(verifier, "Check");
  await sees(verifier, "5 documents: 5 genuine.");

  await press(region(page, "Ana's phone"), "Revoke");
  await press(page.getByRole("article", { name: "Booking R-501" }), HOTEL.question);
  await picture(page, "skipped-chapter", "No agreement, no message");
  const ticked = await page.locator(".chapters .done strong").allInnerTexts();
  assert.deepEqual(ticked, ["Agree", "Question", "Revoke"]);
  await press(page, "Play again");
  await sees(page, "Start with the agent");
});

test("the warning that the server is down goes once it is back", async (t) => {
  const page = await open(t, demo.page, { viewport: DESKTOP });
  await sees(page, "Start with the agent");
  await page.context().setOffline(true);
  await press(page, "Ask for a relationship");
  await page.locator("main[aria-busy=false] .toast", { hasText: "does not answer" }).waitFor();
  await page.context().setOffline(false);
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("the store finds a phone that is dialled with 00", async (t) => {
  const page = await open(t, demo.page, { viewport: DESKTOP });
  await sees(page, "Start with the agent");
  const hosted = await signIn(page, "The hosted relationships page", "001 202 555 0142");
  await sees(hosted, "Agents connected to your Roble Tools account");
});

test("the agent's own page asks for the secret, then verifies, answers and revokes", async (t) => {
  const page = await open(t, demo.agent, { viewport: DESKTOP });
  await page.getByLabel("Owner's secret").fill("guess");
  await press(page, "Unlock");
  await sees(page.getByRole("alert"), "not the owner's secret");
  await page.getByLabel("Owner's secret").fill(demo.ownerSecret);
  await press(page, "Unlock");

  await page.getByRole("link", { name: "Companies" }).click();
  await page.getByLabel("A company's domain").fill(` ${demo.announced.issuer}/ `);
  await press(page, "Ask for a relationship");
  await page.getByRole("link", { name: "Open the consent page" }).waitFor();
  const { relationship } = await approve(demo);
  await demo.company(`/relationships/${relationship.id}/requests`, question("P-1043"), {
    "idempotency-key": "page",
  });

  await page.getByRole("link", { name: "Inbox" }).click();
  await sees(page, "Is <b>P-1043</b> yours?");
  await press(page, "Confirm");
  await sees(page, "Receipt verified in this browser");
  await screenshot(page, "demo-agent-page");
  await page.getByRole("link", { name: "Companies" }).click();
  await press(page, "Revoke");
  await press(page, "Yes, revoke");
  await sees(page, "You revoked the relationship.");
});
