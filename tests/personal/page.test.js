// The owner's page, on a phone's width in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { BRANCHES, CHOICE, connectClient, startLibrary } from "../mcp/world.js";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { button, card, goTo, inspect, press, region, sees, startAgent } from "./agent.js";

const [library, browser] = [await startLibrary(), await launchBrowser()];
after(() => browser.close());

async function start(t, options) {
  const agent = await startAgent(t);
  const side = await agent.relate(library);
  const page = await agent.unlock(await agent.open(t, browser, agent.url, options));
  return { agent, side, page, needed: region(page, "Needs you"), history: region(page, "History") };
}

/** Two clicks on one spot, which the browser counts as a double click or as two single ones. */
async function clickTwice(page, target, clickCount) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  for (const count of [1, clickCount]) {
    await page.mouse.down({ clickCount: count });
    await page.mouse.up({ clickCount: count });
  }
}

test("the secret is asked once, and Lock ends that in every tab", async (t) => {
  const agent = await startAgent(t);
  const page = await agent.open(t, browser);
  await page.getByLabel("Owner's secret").fill("guess");
  await press(page, "Unlock");
  await sees(page.getByRole("alert"), "not the owner's secret");
  await inspect(page, "locked");
  await agent.unlock(page);
  await page.reload();
  await sees(page, "No company can reach you yet");
  await inspect(page, "empty");
  const second = await page.context().newPage();
  await second.goto(agent.url);
  await press(second, "Lock");
  await page.getByLabel("Owner's secret").waitFor();
});

test("what needs the owner comes first, by deadline, and each ending is said in words", async (t) => {
  const { side, page, needed, history } = await start(t);
  await side.send({ summary: "Expires <b>soon</b>", expires_in: 10 });
  await side.send({ summary: "Middlemarch was recalled.", action: NOTICE });
  await side.send({ summary: "Within the hour?", expires_in: 3600, data: { fee_due: 3 } });
  await side.send({ summary: "Where?", action: CHOICE, options: BRANCHES, expires_in: 7200 });
  const withdrawn = await side.send({ summary: "Withdrawn?" });
  await button(card(needed, "Withdrawn?"), "Keep it").waitFor();
  ok(await library.company.cancel(withdrawn));
  await sees(card(history, "Withdrawn?"), "The company withdrew it.");
  await sees(card(history, "Expires <b>soon</b>"), "Its deadline passed without an answer.");
  assert.equal(await history.getByRole("button").count(), 0);
  assert.deepEqual(await needed.locator("blockquote").allInnerTexts(), [
    "Within the hour?",
    "Where?",
    "Middlemarch was recalled.",
  ]);
  const first = await card(needed, "Within the hour?").innerText();
  assert.match(first, new RegExp(`${library.domain} · Arrived \\w+ \\d.*Answer by \\w+ \\d`, "s"));
  assert.equal(await card(needed, "Where?").getByRole("checkbox").count(), 0);
  assert.equal(await page.title(), "(3) Personal Agent");
  await inspect(page, "inbox");

  await press(needed, "Mark as read");
  await card(history, "was recalled").waitFor();
  await press(needed, "Main hall");
  await sees(page.getByRole("status"), "Answered: Main hall.");
  await sees(card(history, "Where?"), "Receipt verified in this browser");

  ok(await library.company.delete(await side.path()));
  await sees(card(history, "Within the hour?"), "The company ended the relationship.");
  await sees(needed, "Nothing needs you.");
  await goTo(page, "Companies");
  await sees(region(page, "Ended"), "The company ended the relationship.");
  await inspect(page, "ended");
});

test("two clicks answer one question, and neither revoke nor forget without a yes", async (t) => {
  const { agent, side, page, needed, history } = await start(t);
  const other = await agent.relate(library);
  const questions = [];
  for (const summary of ["One?", "Two?", "Three?"]) questions.push(await side.send({ summary }));
  await card(needed, "Three?").waitFor();
  for (const clickCount of [2, 1]) {
    await clickTwice(page, button(needed, "Keep it").first(), clickCount);
    await eventually(async () => (await history.getByRole("article").count()) === 3 - clickCount);
  }
  const decisions = await Promise.all(questions.map(side.decisionOn));
  assert.deepEqual(decisions.toSorted(), ["keep", "keep", null]);

  await goTo(page, "Companies");
  const states = async () => (await agent.overview()).links.map(({ state }) => state).toSorted();
  const dialog = page.getByRole("dialog");
  await clickTwice(page, button(page, "Revoke").last(), 2);
  await inspect(page, "confirm");
  await press(dialog, "Keep it");
  await dialog.waitFor({ state: "detached" });
  assert.deepEqual(await states(), ["active", "active"]);
  await clickTwice(page, button(page, "Revoke").last(), 1);
  await clickTwice(page, button(dialog, "Yes, revoke"), 1);
  await sees(region(page, "Ended"), "You revoked the relationship.");
  assert.deepEqual(await states(), ["active", "revoked"]);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download its records" }).click(),
  ]);
  const { messages } = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.equal(messages.filter(({ answer }) => answer?.receipt).length, 2);
  await clickTwice(page, button(page, "Forget"), 2);
  await sees(dialog, "deletes the messages, receipts and proofs");
  assert.deepEqual(await states(), ["active", "revoked"]);
  await clickTwice(page, button(dialog, "Yes, delete them"), 2);
  await region(page, "Ended").waitFor({ state: "detached" });
  assert.deepEqual([await states(), await dialog.count()], [["active"], 0]);
  assert.equal(ok(await library.company.get(await other.path())).state, "active");
});

test("a half-typed counter outlasts an arrival and a reload, and its terms become the headline", async (t) => {
  const { agent, side, page, needed, history } = await start(t, { colorScheme: "dark" });
  await side.propose("Friday");
  await needed.getByText("Ask for other terms").click();
  await needed.getByLabel("Due").fill("Mon");
  await side.send({ summary: "Sooner?", expires_in: 120 });
  await card(needed, "Sooner?").waitFor();
  await page.keyboard.type("da");
  await page.reload();
  assert.equal(await needed.getByLabel("Due").inputValue(), "Monda");
  await needed.getByLabel("Due").fill("Monday");
  await inspect(page, "counter");

  side.loan.faults.quote = () => ({ refused: "library_is_closed" });
  await press(needed, "Counter");
  await sees(needed.getByRole("alert"), "Library is closed.");
  await inspect(page, "error");
  side.loan.faults = {};
  side.loan.quote = { review_required: true };
  await press(needed, "Counter");
  const proposal = card(needed, "Keep Middlemarch until Monday");
  await proposal.waitFor();
  assert.doesNotMatch(await proposal.innerText(), /Friday|closed/);

  await press(proposal, "Accept");
  await sees(history, "It waits for the company's staff.");
  const { operation_id, terms_digest } = (await agent.overview()).history[0].review;
  const denial = { decision: "denied", terms_digest, role: "librarian" };
  ok(await library.company.call("POST", `/operations/${operation_id}/review`, denial));
  await sees(history, "You accepted, but the company's staff turned it down.");
  await sees(history, "Proof verified in this browser");

  await side.propose("Tuesday");
  await press(needed, "Decline");
  await sees(card(history, "Tuesday"), "You declined it.");
  const withdrawn = await side.propose("Sunday");
  ok(await library.company.cancel(withdrawn));
  await sees(card(history, "Sunday"), "The company withdrew it.");
  assert.doesNotMatch(await page.locator("main").innerText(), /\w_\w/);
  await inspect(page, "history");
});

test("the owner makes a token, approves its request, and sets and removes a standing answer", async (t) => {
  const { agent, side, page, needed, history } = await start(t);
  await goTo(page, "Settings");
  await page.getByLabel("needs a token").fill("Quill");
  await press(page, "Make a token");
  const token = await page.getByText(/^vxp_mcp_/).innerText();
  await page.getByLabel("Webhook address").fill(`${agent.url}/nothing`);
  await press(page, "Save and test");
  await sees(page, "failed: it answered 404");
  await inspect(page, "settings");

  const tools = await connectClient(t, agent.mcp, { token });
  const question = await side.send();
  const held = await tools.call("answer", { id: (await tools.newest()).id, option: "return" });
  await goTo(page, "Inbox");
  await sees(needed, "Asked by Quill");
  await page.goto(held.approval_url);
  await sees(page, "Return it");
  await inspect(page, "approval");
  assert.equal(await side.decisionOn(question), null);
  await press(page, "Approve");
  await sees(page, "Answered: Return it.");
  await page.goto(`${agent.url}/?approval=none`);
  await sees(page, "There is no such approval.");
  await page.getByRole("link", { name: "Go to the inbox" }).click();

  await side.send({ summary: "First?" });
  await needed.getByLabel("Always answer").check();
  await press(needed, "Keep it");
  await card(history, "First?").waitFor();
  await side.send({ summary: "Second?" });
  await sees(card(history, "Second?"), "Answered: Keep it.");
  await goTo(page, "Answers");
  await sees(page, "Keep it / Return it");
  await inspect(page, "standing");
  await press(page, "Remove");
  await sees(page, "There are none.");

  await goTo(page, "Settings");
  await press(page, "Trust its forms");
  await press(page, "Yes, trust it");
  await sees(page, "You can approve in its own forms.");
  await press(page, "Remove");
  await press(page, "Yes, remove it");
  await card(page, "Quill").waitFor({ state: "detached" });
  await assert.rejects(tools.call("inbox"));
});

test("a pending request can be cancelled, and a late consent then allows nothing", async (t) => {
  const agent = await startAgent(t);
  const page = await agent.unlock(await agent.open(t, browser));
  await goTo(page, "Companies");
  await page.getByLabel("A company's domain").fill(library.domain);
  await clickTwice(page, button(page, "Ask for a relationship"), 1);
  const userCode = await page.locator(".user-code").innerText();
  await inspect(page, "pending");
  await press(page, "Cancel the request");
  await press(page, "Yes, cancel it");
  await sees(page, "You cancelled the request.");
  const { customer } = await library.consent(userCode);
  const { links } = await agent.overview();
  assert.deepEqual([links.length, links[0].state, links[0].poll_at], [1, "revoked", undefined]);
  const { relationships } = ok(await library.company.get(`/customers/${customer}/relationships`));
  assert.deepEqual(relationships, []);
});

test("a tap at the moment when another card takes the place answers nothing", async (t) => {
  const { side, page, needed } = await start(t);
  await side.send({ summary: "Read?" });
  await button(needed, "Keep it").click({ trial: true });
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const first = document.querySelector("article");
      if (!first.textContent.includes("Unread?")) return;
      observer.disconnect();
      first.querySelector("button").click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  const unread = await side.send({ summary: "Unread?", expires_in: 120 });
  await press(card(needed, "Unread?"), "Return it");
  assert.equal(await eventually(() => side.decisionOn(unread)), "return");
});

test("a relationship that ends soon can be renewed", async (t) => {
  const agent = await startAgent(t);
  const { customer } = await agent.relate(library, { duration_seconds: 3600 });
  const page = await agent.unlock(await agent.open(t, browser, `${agent.url}/#companies`));
  await press(page, "Renew");
  ok(await library.company.decide(await page.locator(".user-code").innerText(), customer));
  await sees(region(page, "Ended"), "A newer relationship took its place.");
  await sees(region(page, "Your companies"), "Active");
});

test("older messages come ten at a time", async (t) => {
  const { side, page, history } = await start(t);
  for (let count = 0; count < 12; count++) await side.send({ action: NOTICE });
  ok(await library.company.delete(await side.path()));
  await eventually(async () => (await history.getByRole("article").count()) === 10);
  await press(page, "Show older messages");
  await button(page, "Show older messages").waitFor({ state: "detached" });
  assert.equal(await history.getByRole("article").count(), 12);
});
