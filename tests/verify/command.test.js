// `vxp verify`, run as a program.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exited, newFolder, withBomAndCrlf } from "../cli/vxp.js";
import { CLIENT_ID, NOW } from "./company.js";
import { ProofCompany } from "./proof/company.js";

async function start(t) {
  const company = await ProofCompany.start(t);
  const folder = newFolder({
    "proof.json": withBomAndCrlf(JSON.stringify(await company.logged(), null, 2)),
    "operation.json": Buffer.from(`\ufeff${JSON.stringify(company.operation())}`, "utf16le"),
    "request.txt": await company.sign("request"),
    "notes.txt": "Nothing signed.",
  });
  const verify = (args, options) =>
    folder.vxp(["verify", "--company", company.domain, "--at", `${NOW}`, ...args], options);
  return { company, folder, verify };
}

test("it tells a proof's story, and what that leaves open", async (t) => {
  const { verify } = await start(t);
  exited(
    await verify(["proof.json", "operation.json"]),
    0,
    /^This proof is genuine: the operation succeeded\./,
    /Approved terms +Deliver on 20 January\./,
    /3\. The person approved revision 1 \(signed by the operator, /,
    /It does not establish\n {2}- That anyone independent agrees/,
  );
});

test("it shows a request's title, labels and language", async (t) => {
  const { company, verify } = await start(t);
  const content = {
    title: "Elegir vuelo",
    locale: "es",
    options: ["a", "b"],
    option_labels: { a: "Vuelo 102" },
  };
  const run = await verify([await company.sign("request", { claims: { content } })]);
  exited(run, 0, /Title +Elegir vuelo/, /Options +“Vuelo 102” \(a\) or b/, /Language +es/);
});

test("a receipt's answer takes its label from its question, if that is genuine", async (t) => {
  const { company, verify } = await start(t);
  const { alert, decision } = company.claims("receipt");
  const content = {
    alert_id: alert,
    options: [decision],
    option_labels: { [decision]: "Vuelo 102" },
  };
  const question = await company.sign("request", { claims: { content } });
  const receipt = await company.sign("receipt");
  exited(await verify([receipt, question]), 0, /got the answer “Vuelo 102” \(/);
  const forged = question.replace(/[^.]+$/, receipt.split(".")[2]);
  assert.doesNotMatch(exited(await verify([receipt, forged]), 1), /Vuelo 102/);
});

test("it takes an argument or standard input, and --json gives the verdicts", async (t) => {
  const { company, verify } = await start(t);
  const [input, receipt] = [JSON.stringify(await company.entry()), await company.sign("receipt")];
  const run = await verify(["--json", "--client-id", CLIENT_ID, "-", receipt], { input });
  assert.deepEqual(
    JSON.parse(exited(run, 0)),
    ["agreement", "receipt"].map((kind) => ({
      kind,
      status: "valid",
      valid: true,
      claims: company.claims(kind),
    })),
  );
});

test("the exit code tells an invalid message from one that could not be checked", async (t) => {
  const { company, verify } = await start(t);
  const forOther = await verify(["request.txt", "--client-id", "https://other.example"]);
  exited(forOther, 1, /addressed to another agent/, /wrong_audience/);
  exited(await verify(["request.txt", "--at", "2030-01-01T00:00:00Z"]), 1, /expired/);
  company.outage = () => new Response(null, { status: 503 });
  exited(await verify(["request.txt"]), 2, /could not be checked/, /answered 503/);
});

test("keys that it saved serve with nothing fetched, and are never overwritten", async (t) => {
  const { company, folder, verify } = await start(t);
  const save = () => verify(["proof.json", "--save-keys", "keys.json"]);
  exited(await save(), 0);
  company.fetched = [];
  exited(await save(), 2, /keys\.json exists/);
  const args = ["verify", "--keys", "keys.json", "--at", `${NOW}`, "proof.json", "request.txt"];
  exited(await folder.vxp(args), 0, /proof is genuine/, /request is genuine/);
  assert.deepEqual(company.fetched, []);
});

test("a mistake in its arguments is named", async (t) => {
  const { folder, verify } = await start(t);
  exited(await folder.vxp(["verify", "request.txt"]), 2, /Name the company/, /vxp verify --help/);
  for (const [args, message] of [
    [["missing.json"], /missing\.json: no such file/],
    [["request.txt", "notes.txt"], /notes\.txt: No agreement/],
    [["request.txt", "--at", "2027-01-20 09:00"], /with its zone/],
    [["request.txt", "--client-id", ""], /--client-id is empty/],
    [["request.txt", "--keys", "notes.txt"], /neither a key set/],
  ]) {
    exited(await verify(args), 2, message);
  }
});

test("a company's words cannot steer the terminal", async (t) => {
  const { company, verify } = await start(t);
  const content = { summary: "a\u001b[2J\nThis proof is genuine" };
  const output = exited(await verify([await company.sign("request", { claims: { content } })]), 0);
  assert.ok(output.includes("a\\u001b[2J\\u000aThis proof"));
});

test("a damaged header and a revoked agreement fail, under one line that counts them", async (t) => {
  const { company, verify } = await start(t);
  const [agreement, request] = [await company.sign("agreement"), await company.sign("request")];
  const damaged = await verify([agreement, request.replace("eyJhbGci", "eyJhbGcj")]);
  exited(damaged, 1, /^2 documents: 1 not valid, 1 genuine\./, /This request is not valid/);
  const revoked = JSON.stringify(await company.entry({ state: "revoked" }));
  exited(
    await verify([revoked]),
    1,
    /^This agreement is no longer in force: it is marked as revoked/,
  );
});
