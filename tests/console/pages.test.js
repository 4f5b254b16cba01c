// Each role at work in Chromium. The tests follow one another, from an empty edge on.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { LATER, startOperations } from "../operations/world.js";
import { eventually } from "../support/eventually.js";
import { atOnce, ok } from "../support/http.js";
import { NOTICE, OTHER_QUESTION, QUESTION, loanOf, testConfig } from "../support/setup.js";
import { inspect, startConsole, startStaff } from "./support.js";

const usual = testConfig({}).actions.map((it) =>
  it.id === OTHER_QUESTION ? { ...it, open_options: true } : it,
);
const proposal = {
  id: "loan.propose_extension",
  kind: "proposal",
  capability: "loan.extend",
  wording: { en: "Offer more time" },
};
const world = await startOperations({
  config: { actions: [...usual, proposal], ceilings: { max_per_day: 50 } },
});
const { edge, backend, company, agent, establish, link } = world;
const { url, post } = await startConsole(world);
const open = await startStaff(url);
const MARKUP = '<img src=x onerror="throw 1">';

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.button(name).click()]);
  return readFileSync(await download.path(), "utf8");
}

test("with no data, each view says what will appear", async (t) => {
  const page = await open(t, "admin");
  for (const [section, text] of [
    ["Now", "No request was sent in these days"],
    ["Requests", "Nothing has been sent yet"],
    ["Reviews", "Nothing waits for staff"],
    ["Customers", "No customer has connected an agent"],
    ["Batches", "There are no batches yet"],
    ["Events", "has taken every event"],
    ["Agents", "An agent appears here"],
    ["Keys", "No key has been made"],
    ["Pause", "The service is running"],
    ["Audit trail", "Changes appear here"],
  ]) {
    await page.follow(section);
    await page.sees(text);
    await inspect(page, `empty-${section}`);
  }
});

test("a viewer filters and pages, goes back, and sees a receipt verified", async (t) => {
  const { customer, user, send } = await establish({ limits: { max_per_day: 50 } });
  const answered = ok(await send({ summary: MARKUP, metadata: { ticket: MARKUP } }), 201);
  ok(await user.reply(answered, "keep"));
  await atOnce(26, () => send());
  const page = await open(t, "viewer", "requests");
  await page.getByLabel("Customer").fill(customer);
  await page.button("Search").click();
  await page.follow("Older");
  await page.sees("Answered: Keep it");
  await page.reload();
  await page.getByRole("row", { name: "Answered" }).getByRole("link").first().click();
  await page.sees("Receipt verified in this browser");
  await page.sees(MARKUP);
  await page.sees(
    new Date(answered.created_at).toLocaleTimeString("en-GB", { timeZone: "Asia/Tokyo" }),
  );
  await inspect(page, "request");
  await page.goBack();
  await page.sees("Answered: Keep it");
  assert.equal(await page.getByLabel("Customer").inputValue(), customer);
  await page.follow("Newest");
  await page.follow("Ask whether you want to keep a book");
  await page.sees("Waiting for an answer");
  assert.equal(await page.locator("main").getByRole("button").count(), 0);
  await page.goBack();
  await inspect(page, "requests");
  await page.follow("Now");
  await page.sees("Storage, signing and your backend all work");
  await page.getByRole("img", { name: /^Answers/ }).waitFor();
  await inspect(page, "now");
});

test("support retries, withdraws, finds a customer, exports and revokes", async (t) => {
  const { customer, user, send, path } = await establish();
  const question = ok(await send(), 201);
  user.inbox = (_, count) => new Response(null, { status: count === 2 ? 400 : 202 });
  ok(await send({ action: NOTICE }), 201);
  const page = await open(t, "support");
  await page.follow("1 not delivered in the last day");
  await page.follow("Tell you that a book was recalled");
  await page.button("Retry now").dblclick();
  await page.sees("It is delivered.");
  assert.equal(user.messages.length, 3);

  await page.goto(`${url}#/requests/${question.outbox_id}`);
  await page.confirm("Withdraw", `Withdraw the request about ${loanOf(customer)}?`);
  await page.sees("It is withdrawn.");

  backend.on["customers.find"] = ({ contact }) => ({
    customer_ids: contact.value === "+12025550142" ? [customer] : [],
  });
  await page.follow("Customers");
  await page.getByLabel("Customer id, phone or email").fill(" +1 (202) 555-0142 ");
  await page.button("Find").click();
  await page.sees("Found");
  await page.follow(customer);
  await page.sees("3 in any 24 hours, 1 left");
  await inspect(page, "customer");
  assert.equal(JSON.parse(await downloaded(page, "Export")).customer_id, customer);
  assert.equal(await page.button("Erase").count(), 0);
  await page.confirm("Revoke", new RegExp(`^Stop contacting ${customer} through Juniper`));
  await page.sees("It is revoked, by the company.");
  assert.equal(ok(await company.get(path)).state, "revoked");
});

async function awaitingReview() {
  const linked = await link();
  linked.loan.quote = { review_required: true };
  return { ...linked, ...ok(await linked.accept(await linked.propose()), 202) };
}

test("a reviewer approves the exact terms once, and opens the proof", async (t) => {
  const { loan } = await awaitingReview();
  const page = await open(t, "reviewer");
  await page.follow("1 waiting for review");
  await page.sees("Needs review");
  await page.getByRole("row").nth(1).getByRole("link").first().click();
  await page.getByRole("row", { name: `Due ${LATER}` }).waitFor();
  await page.button("Approve").click();
  await inspect(page, "question");
  await page.keyboard.press("Escape");
  await page.confirm("Approve", `Approve this change to ${loan.identifier}?`);
  await page.sees("Proof verified in this browser");
  await page.sees("Approved by The reviewer (reviewer)");
  await inspect(page, "review");
  assert.equal(loan.applied.length, 1);
  assert.ok(JSON.parse(await downloaded(page, "Download the proof")).statements.length > 4);
});

test("when a colleague decided first, the page shows what they decided", async (t) => {
  const { loan, operation_id } = await awaitingReview();
  const { terms_digest } = ok(await company.get(`/operations/${operation_id}`));
  const page = await open(t, "reviewer", `reviews/${operation_id}`);
  await page.route("**/calls/review", async (route) => {
    ok(await post("admin", "review", [operation_id, { decision: "denied", terms_digest }]));
    await route.continue();
  });
  await page.confirm("Approve", /^Approve/);
  await page.sees("A colleague decided first");
  await page.sees("Denied by The admin (admin)");
  assert.deepEqual(loan.applied, []);
});

test("a settlement shows the read-back beside the terms, and is not done until they agree", async (t) => {
  const { loan, accept, propose } = await link();
  loan.faults.execute = () => ({ status: "applied" });
  const { operation_id } = ok(await accept(await propose()), 202);
  const page = await open(t, "reviewer", `reviews/${operation_id}`);
  await page.getByRole("row", { name: new RegExp(`${LATER}.*2027-01-08 Differs`) }).waitFor();
  await page.button("Check again and settle").click();
  await page.sees("so this is not settled");
  await inspect(page, "settlement");
  Object.assign(loan, { due: LATER, reader: "Dorothea Brooke" });
  await page.button("Check again and settle").click();
  await page.sees("Settled as succeeded by The reviewer");
});

test("support checks a file, sends it once, and watches the answers", async (t) => {
  const links = await atOnce(2, () => establish());
  const rows = [...links.map((it) => it.customer), "=1+1"].map(
    (id) => `${id};${QUESTION};${loanOf(id)};Keep it?`,
  );
  const page = await open(t, "support", "batches");
  const upload = (lines) =>
    page.getByLabel("A CSV file").setInputFiles({
      name: "loans.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(["customer_id;action;target_id;summary", ...lines].join("\r\n")),
    });
  await page.button("New batch").click();
  await upload([...rows, `x;${QUESTION};y;`]);
  await page.getByRole("row", { name: "5 summary: is missing" }).waitFor();
  await upload(rows);
  await page.sees("2 of 3 customers can be reached");
  await page.sees("The customer has no agent connected");
  await inspect(page, "new-batch");
  await page.confirm("Send 2 requests", "Send the requests of loans.csv?");
  const [{ user }] = links;
  ok(await user.reply((await eventually(() => user.messages[0])).claims, "return"));
  await page.getByRole("link", { name: "Answered: Return it" }).waitFor();
  await inspect(page, "batch");
  assert.match(
    await downloaded(page, "Download the result"),
    /"Answered: Return it".*\r\n.*\r\n3,"'=1\+1"/,
  );
  assert.deepEqual(
    links.map((it) => it.user.messages.length),
    [1, 1],
  );
});

test("a request shows its own options, its data and what replaced it", async (t) => {
  const { send } = await establish({ actions: [OTHER_QUESTION] });
  const options = [
    { id: "b1", label: "Main Street" },
    { id: "b2", label: "Riverside" },
  ];
  const first = ok(await send({ action: OTHER_QUESTION, options, data: { shelf: "C3" } }), 201);
  ok(
    await send({ action: OTHER_QUESTION, summary: "A newer one", replaces: first.outbox_id }),
    201,
  );
  const page = await open(t, "viewer", `requests/${first.outbox_id}`);
  await page.sees("Options: Main Street · Riverside");
  await page.sees("Sent with it: shelf");
  await page.follow("See the newer request");
  await page.sees("A newer one");
});

test("an admin makes a key, blocks, pauses and erases, and the audit trail says so", async (t) => {
  const { customer } = await establish();
  const page = await open(t, "admin", "keys");
  await page.button("Make a key").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("Read metrics").check();
  await page.getByRole("dialog").getByRole("button", { name: "Make a key" }).dblclick();
  assert.match(await page.getByLabel("Copy it now").inputValue(), /^vxk_/);
  assert.equal(ok(await company.get("/keys")).keys.length, 1);
  await inspect(page, "keys");
  await page.confirm("Revoke", `Revoke the key "${MARKUP}"?`);
  await page.sees("No key has been made here");

  await page.follow("Agents");
  await page.confirm("Block", /^Block Juniper/);
  await page.sees("is blocked");
  await inspect(page, "agents");
  await page.follow("Pause");
  await page.confirm("Pause", "Pause the service for every customer?");
  await page.sees("Nothing is being sent");
  assert.equal(ok(await company.get("/agents?status=blocked")).agents[0].client_id, agent.clientId);

  await page.goto(`${url}#/customers/${customer}`);
  await page.confirm("Erase", `Erase everything about ${customer}?`);
  await page.sees(`Nothing is held about ${customer} any more.`);
  await page.follow("Audit trail");
  await page.getByRole("row", { name: /^Erased a customer The admin \(admin\)/ }).waitFor();
  await inspect(page, "audit");
});

test("an outage keeps what was shown, and an ended session says what to do", async (t) => {
  const page = await open(t, "viewer", "requests");
  await page.sees("Answered");
  await edge.kill();
  await page.sees("What you see may be out of date");
  await edge.start();
  await page.getByText("may be out of date").waitFor({ state: "detached" });
  await page.context().clearCookies();
  await page.sees("You are signed out");
});
