// What the verification page and `vxp verify` make of text as people paste it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { reportFailure } from "../../pkg/explain/failures.ts";
import { inspect } from "../../pkg/explain/inspect.ts";
import { NOW } from "./company.js";
import { MESSAGES } from "./messages.js";
import { CHAINS } from "./proof/chains.js";
import { ProofCompany } from "./proof/company.js";
import { PACKAGES } from "./proof/packages.js";
import { STATEMENTS } from "./proof/statements.js";

const wrapped = (text, lineBreak) => text.match(/.{1,64}/g).join(lineBreak);

async function start(t) {
  const company = await ProofCompany.start(t);
  const judge = async (text, more) => {
    const reports = await inspect({ text, company: company.issuer, now: NOW, ...more });
    return reports.map(({ kind, status }) => `${status} ${kind}`).join(", ");
  };
  return { company, judge };
}

test("a message is found however it is quoted or wrapped", async (t) => {
  const { company, judge } = await start(t);
  const jws = await company.sign("request");
  for (const text of [
    `\ufeff ${jws}\r\n`,
    `"${jws}",`,
    `“${jws}”`,
    `message='${jws}' and so on`,
    `We got this.\n\n> ${wrapped(jws, "\r\n> ")}\n\nRegards`,
    wrapped(jws, " \\\n  "),
    JSON.stringify({ message: jws }, null, 2),
    JSON.stringify({ log: JSON.stringify({ message: jws }) }),
    wrapped(JSON.stringify({ message: jws }), "\n"),
  ]) {
    assert.equal(await judge(text), "valid request", text);
  }
});

test("so is a proof", async (t) => {
  const { company, judge } = await start(t);
  const proof = await company.logged();
  const json = JSON.stringify(proof);
  for (const text of [
    `\ufeff${JSON.stringify(proof, null, 2).replaceAll("\n", "\r\n")}`,
    `'${json}'`,
    JSON.stringify(json),
    JSON.stringify({ data: { proof } }),
    `HTTP/1.1 200 OK\n\n${json}\n$ `,
    `> ${wrapped(json, "\n> ")}`,
    json.replace(/"([^"]*)"/g, "“$1”"),
  ]) {
    assert.equal(await judge(text), "valid proof", text);
  }
});

test("nothing that is wrong hides beside what is valid", async (t) => {
  const { company, judge } = await start(t);
  const [agreement, receipt] = [await company.sign("agreement"), await company.sign("receipt")];
  const request = await company.sign("request", { claims: { action: "order.cancel" } });
  const json = JSON.stringify(await company.proof());
  const widened = await company.entry({ limits: { max_per_day: 99 } });
  for (const [text, expected] of [
    [JSON.stringify({ agreement, request }), "valid agreement, invalid request"],
    [JSON.stringify(widened), "invalid agreement"],
    [`${agreement}\n${receipt.slice(0, -120)}`, "valid agreement, invalid receipt"],
    [json.replace("{", '{"op":"other",'), "invalid proof"],
    [`${json}\n${JSON.stringify(company.operation({ summary: "Free." }))}`, "invalid proof"],
  ]) {
    assert.equal(await judge(text), expected, text);
  }
  await assert.rejects(judge(`${agreement}\n${json.slice(0, -40)}`), /missing or cut short/);
});

test("only a message whose one fault is its age is called expired", async (t) => {
  const { company, judge } = await start(t);
  const claims = { iat: 1_700_000_000, exp: 1_700_003_600 };
  const jws = await company.sign("request", { claims });
  assert.equal(await judge(jws), "expired request");
  const agreement = await company.sign("agreement");
  assert.equal(await judge(`${jws} ${agreement}`), "invalid request, valid agreement");
});

test("a message with any one character changed gets a verdict, and so do its neighbours", async (t) => {
  const { company, judge } = await start(t);
  const [agreement, request] = [await company.sign("agreement"), await company.sign("request")];
  const keys = JSON.stringify(company.jwks);
  for (const [at, original] of [...request].entries()) {
    for (const other of [original === "A" ? "Q" : "A", "!"]) {
      const text = `${request.slice(0, at)}${other}${request.slice(at + 1)}\n${agreement}`;
      assert.match(await judge(text, { keys }), /^(invalid \w+, )+valid agreement$/, text);
    }
  }
});

test("a message of another purpose is not passed over", async (t) => {
  const { company, judge } = await start(t);
  const foreign = await company.sign("receipt", { header: { typ: "JWT" }, payload: '{"a":1}' });
  const agreement = await company.sign("agreement");
  assert.equal(await judge(`${agreement} ${foreign}`), "valid agreement, unchecked message");
  await assert.rejects(judge(foreign), /signed as “JWT”/);
});

test("documents are paired only by their ids, and the rest stand alone", async (t) => {
  const { company } = await start(t);
  async function judge(...documents) {
    const text = JSON.stringify(await Promise.all(documents));
    const reports = await inspect({ text, company: company.issuer, now: NOW });
    return reports.map(({ kind, status, alone }) => `${status} ${kind}${alone ? " alone" : ""}`);
  }
  const [agreement, request, receipt] = ["agreement", "request", "receipt"].map((it) =>
    company.sign(it),
  );
  assert.deepEqual(await judge(agreement, request, receipt), [
    "valid agreement",
    "valid request",
    "valid receipt",
  ]);
  const others = [
    company.sign("request", { claims: { rel: "rel_2" } }),
    company.sign("receipt", { claims: { alert: "alr_2" } }),
  ];
  assert.deepEqual(await judge(agreement, ...others), [
    "valid agreement",
    "valid request alone",
    "valid receipt alone",
  ]);
  const [proof, operation] = [company.proof(), company.operation()];
  assert.deepEqual(await judge(proof, { ...operation, operation_id: "op_2" }), [
    "valid proof alone",
    "unchecked operation alone",
  ]);
  assert.deepEqual(await judge(proof, operation, company.operation({ summary: "Free." })), [
    "invalid proof",
  ]);
});

test("the company is read as people type it", async (t) => {
  const { company, judge } = await start(t);
  const { domain, issuer, origin } = company;
  const jws = await company.sign("receipt");
  for (const typed of [
    ` ${domain} `,
    `${origin}/`,
    `"${issuer}/"`,
    `${origin}/.well-known/vxp.json`,
  ]) {
    assert.equal(await judge(jws, { company: typed }), "valid receipt", typed);
  }
  await assert.rejects(judge(jws, { company: "Alder Library" }), /is not a web address/);
});

test("text with nothing to check says what is missing", async (t) => {
  const { company, judge } = await start(t);
  for (const [text, message] of [
    [" ", /Give an agreement/],
    ["hello", /No agreement, request, receipt or proof/],
    [JSON.stringify(company.operation()), /operation, which is not signed/],
    ["x".repeat(2 ** 21 + 1), /larger than 2 MB/],
  ]) {
    await assert.rejects(judge(text), message);
  }
});

test("every failure that these tools can meet has its own words", () => {
  const cases = [...MESSAGES, ...STATEMENTS, ...CHAINS, ...PACKAGES];
  const codes = new Set(cases.map(([, expected]) => expected.split(" ")[0]));
  const summaryOf = (error) => reportFailure("proof", { error, seq: null }).summary;
  const unworded = [...codes].filter(
    (code) => code.includes("_") && summaryOf(code) === summaryOf("?"),
  );
  // The first is reported as unchecked, and neither tool's options lead to the others.
  assert.deepEqual(unworded.toSorted(), [
    "issuer_not_anchored",
    "no_anchor",
    "receipt_mismatch",
    "relationship_revoked",
  ]);
});
