// The verification page in Chromium, as the static folder that the package ships.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { assertAccessible } from "../support/accessibility.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { now } from "../support/clock.js";
import { serve } from "../support/server.js";
import { placeOf } from "../support/site.js";
import { ProofCompany, SUCCESS } from "../verify/proof/company.js";
import { SUMMARY, issueAtEdge } from "../verify/proof/edge.js";
import { DIST } from "../verify/runtimes.js";

const PHONE = { viewport: { width: 360, height: 740 } };
const DESKTOP = { viewport: { width: 1280, height: 800 } };

const issued = await issueAtEdge();
const domain = new URL(issued.issuer).host;
const site = await serve(new Hono().use(serveStatic({ root: DIST })).fetch);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), site.close()]));

async function open(t, options, fragment = "") {
  const page = await browser.newPage({ ...DESKTOP, timezoneId: "UTC", ...options });
  t.after(() => page.close());
  await page.goto(`${site.url}/verify-page/${fragment}`);
  await page.getByRole("heading", { name: "What you can check" }).waitFor();
  return page;
}

async function submit(page, text, company) {
  await page.getByLabel("Agreement, request, receipt or proof").fill(text);
  await page.getByLabel("Company", { exact: true }).fill(company);
  await page.getByRole("button", { name: "Check" }).click();
}

async function reports(page) {
  await page.getByRole("article").first().waitFor();
  return page.getByRole("article").allInnerTexts();
}

const check = (page, text, company) => submit(page, text, company).then(() => reports(page));

async function look(page, name) {
  await screenshot(page, `verify-${name}`);
  await assertAccessible(page);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.equal(overflow, 0);
}

test("an agreement, its request and the receipt read in plain words", async (t) => {
  const page = await open(t);
  await look(page, "empty");
  const { entry, request, receipt } = issued;
  const text = `Token response: ${JSON.stringify({ relationships: [entry] })}
    The inbox got {"message": "${request}"}, and then "${receipt}".`;
  const [agreed, asked, answered] = await check(page, text, domain);
  assert.match(agreed, /This agreement is genuine\s+The person allowed .* a day, until .* UTC\./);
  assert.match(asked, /Do you want to keep Middlemarch\?[^]*which the agreement allows/);
  assert.match(answered, /got the answer “Keep it” \(keep\)/);
  await look(page, "messages");
});

for (const [name, options] of Object.entries({
  desktop: DESKTOP,
  phone: PHONE,
  "phone-dark": { ...PHONE, colorScheme: "dark" },
})) {
  test(`a proof is drawn as its chain, with what it does not establish: ${name}`, async (t) => {
    const page = await open(t, options);
    const [report] = await check(page, JSON.stringify([issued.proof, issued.operation]), domain);
    assert.match(report, /This proof is genuine: the operation succeeded/);
    assert.ok(report.includes(SUMMARY));
    assert.match(report, /It does not establish[^]*holds both keys[^]*the agent's word/);
    assert.deepEqual(await page.locator(".chain-title").allInnerTexts(), [
      "The operation was opened",
      "The company offered terms, revision 1",
      "The person approved revision 1",
      "It was sent to the company's system, once",
      "The company's system matched the terms",
      "Outcome: it succeeded",
    ]);
    await look(page, `proof-${name}`);
  });
}

test("a broken chain shows where, and repeats nothing that it says", async (t) => {
  const page = await open(t, PHONE);
  const proof = { ...issued.proof, statements: issued.proof.statements.toSpliced(2, 1) };
  const [report] = await check(page, JSON.stringify(proof), issued.issuer);
  assert.match(report, /not valid\s+A statement was removed[^]*seq_error, at step 3/);
  assert.match(report, /Execution: the check failed here/);
  assert.doesNotMatch(report, /succeeded|establishes/);
  await look(page, "broken");

  await page.getByLabel("Company", { exact: true }).pressSequentially("x");
  assert.equal(await page.getByRole("article").count(), 0);
});

test("the company is never taken from the document", async (t) => {
  const page = await open(t, PHONE);
  await submit(page, issued.receipt, "");
  await page.getByRole("alert").getByText("Name the company that you expect").waitFor();
  await look(page, "no-company");
  const other = await ProofCompany.start(t);
  const [report] = await check(page, issued.receipt, other.issuer);
  assert.match(report, /not from the company that you named/);
});

test("keys that cannot be had are not a verdict, and saved ones serve", async (t) => {
  const [page, company] = [await open(t), await ProofCompany.start(t)];
  const jws = await company.sign("receipt", { claims: { iat: now() } });
  company.outage = () => new Response(null, { status: 503 });
  assert.match((await check(page, jws, company.issuer))[0], /could not be checked[^]*503/);
  await look(page, "unchecked");
  await page.getByText("More checks").click();
  await page.getByLabel("Saved keys").fill(JSON.stringify(company.jwks));
  assert.match((await check(page, jws, company.issuer))[0], /is genuine[^]*That the saved keys/);
  await page.getByLabel("Agent", { exact: true }).fill("https://other.example/agent.json");
  assert.match((await check(page, jws, company.issuer))[0], /addressed to another agent/);
});

test("a company's words stay text", async (t) => {
  const [page, company] = [await open(t), await ProofCompany.start(t)];
  const markup = "<img src=x><b>bold</b>";
  const proof = await company.proof(SUCCESS.with(1, ["terms", { capability: markup }]));
  const [report] = await check(page, JSON.stringify(proof), company.domain);
  assert.ok(report.includes(`Capability: ${markup}`));
  assert.equal(await page.locator("img").count(), 0);
});

test("labels that run right to left stay beside their own ids, at 320 px too", async (t) => {
  const [page, company] = [await open(t), await ProofCompany.start(t)];
  const content = {
    locale: "ar",
    title: "Luma: اختر رحلة",
    summary: "أُلغيت رحلتك LA 100. أي رحلة تريد؟",
    options: ["102", "104"],
    option_labels: { 102: "صباحاً", 104: "\u202eمساءً" },
  };
  const claims = { content, iat: now(), exp: now() + 600 };
  await check(page, await company.sign("request", { claims }), company.issuer);
  const options = page.locator("dd", { hasText: "(102)" });
  const lefts = [];
  for (const words of ["صباحاً", "102", "مساءً", "104"]) {
    lefts.push((await placeOf(options, words)).left);
  }
  assert.deepEqual(
    lefts,
    lefts.toSorted((one, other) => one - other),
  );
  await page.setViewportSize({ width: 320, height: 600 });
  await look(page, "right-to-left");
});

test("files can be chosen or dropped, and a link fills the form", async (t) => {
  const page = await open(t, DESKTOP, `#${new URLSearchParams({ company: domain })}`);
  const file = (name, text, encoding) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(`\ufeff${text}\r\n`, encoding),
  });
  const choose = (...files) => page.locator("input[type=file]").setInputFiles(files);
  const proof = file("proof.json", JSON.stringify(issued.proof), "utf16le");
  await choose(proof, file("notes.txt", "Nothing signed."));
  await page.getByRole("alert").getByText("notes.txt: No agreement").waitFor();
  await choose(proof, file("operation.json", JSON.stringify(issued.operation)));
  assert.ok((await reports(page))[0].includes(SUMMARY));

  const dataTransfer = await page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "receipt.txt"));
    return dragged;
  }, issued.receipt);
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await page.getByRole("heading", { name: "This receipt is genuine" }).waitFor();
  await page.getByRole("heading", { name: "This proof is genuine" }).waitFor();
});

test("one line counts every verdict, worst first, and says what stands alone", async (t) => {
  const page = await open(t, PHONE);
  const { entry, request, receipt } = issued;
  const damaged = request.replace("eyJ", "eyK");
  await check(page, JSON.stringify([receipt, { ...entry, state: "revoked" }, damaged]), domain);
  assert.equal(
    await page.locator(".tally.invalid:focus").innerText(),
    "3 documents: 1 not valid, 1 no longer in force, 1 genuine. 1 stands alone.",
  );
  await page.locator(".report.caution h2", { hasText: "is no longer in force" }).waitFor();
  await look(page, "tally");
});

test("a second proof is not held to the first one's operation", async (t) => {
  const [page, company] = [await open(t), await ProofCompany.start(t)];
  const other = await company.proof(SUCCESS, { op: "op_other" });
  const text = JSON.stringify([await company.proof(), company.operation(), other]);
  const [first, second] = await check(page, text, company.issuer);
  assert.match(first, /is genuine[^]*Approved terms/);
  assert.match(second, /is genuine[^]*It stands alone/);
});

test("a link that is opened in the same tab replaces the verdict", async (t) => {
  const page = await open(t);
  const { agreement } = issued.entry;
  assert.match((await check(page, agreement, domain))[0], /is genuine/);
  const [header, payload] = agreement.split(".");
  const document = [header, payload, issued.receipt.split(".")[2]].join(".");
  await page.goto(`${page.url()}#${new URLSearchParams({ document })}`);
  await page.getByRole("heading", { name: "What you can check" }).waitFor();
  await page.getByRole("button", { name: "Check" }).click();
  assert.match((await reports(page))[0], /is not valid/);
});
