// The tools, through the official TypeScript client, against the real edge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createMcpHandler } from "vxp-relationship/mcp";
import { verifyProof, verifyReceipt } from "vxp-relationship/verify";
import { ok } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { startMaker } from "./maker.js";
import { connectClient, LEGACY, MODERN, startLibrary } from "./world.js";

const library = await startLibrary();
const maker = await startMaker(library);
const parties = { issuer: library.edge.issuer, clientId: maker.agent.clientId };

for (const [revision, options] of Object.entries({ "2026-07-28": MODERN, 2025: LEGACY })) {
  test(`revision ${revision}: from connect to a verified receipt and a verified proof`, async (t) => {
    const ana = await maker.newPerson(t, options);
    assert.ok(ana.client.getNegotiatedProtocolVersion().startsWith(revision));
    const sent = await ana.send();
    const question = await ana.newest();
    assert.partialDeepStrictEqual(question, {
      kind: "question",
      state: "open",
      company: "Alder Library",
      domain: library.domain,
      summary: "Do you want to keep Middlemarch?",
      options: [
        { id: "keep", label: "Keep it" },
        { id: "return", label: "Return it" },
      ],
    });
    const choice = { id: question.id, option: "keep" };
    const held = await ana.call("answer", choice);
    assert.deepEqual([held.state, await ana.decisionOn(sent)], ["needs_approval", null]);
    assert.match(await ana.decide(held), /Answered: Keep it/);
    const { state, receipt } = await ana.call("answer", choice);
    assert.deepEqual([state, await ana.decisionOn(sent)], ["answered", "keep"]);
    assert.equal((await verifyReceipt(receipt, parties)).claims.decision, "keep");

    await ana.propose();
    const { id } = await ana.newest();
    assert.equal((await ana.call("review", { id })).terms.due, "2027-01-22");
    const second = await ana.call("counter", { id, terms: { due: "2027-01-29" } });
    assert.deepEqual([second.revision, second.summary], [2, "Keep Middlemarch until 2027-01-29"]);
    await ana.decide(await ana.call("accept", { id, terms_digest: second.terms_digest }));
    assert.equal((await ana.call("accept", { id })).state, "succeeded");
    const { proof, proof_package } = await ana.call("review", { id, include_proof: true });
    assert.deepEqual(proof, { verified: true, final_state: "succeeded", revision: 2 });
    assert.equal((await verifyProof(proof_package, parties)).valid, true);
    assert.deepEqual([ana.loan.due, ana.loan.executions()], ["2027-01-29", 1]);
  });
}

test("declining and revoking wait for approval, and then hold at the company", async (t) => {
  const ana = await maker.newPerson(t);
  await ana.propose();
  const { id } = await ana.newest();
  const declining = await ana.call("decline", { id });
  assert.equal((await ana.call("review", { id })).state, "proposed");
  assert.match(await ana.decide(declining), /You declined it/);
  assert.equal((await ana.call("decline", { id })).state, "cancelled");
  assert.equal((await ana.call("accept", { id })).error, "message_not_open");

  const stateAtCompany = async () => ok(await library.company.get(await ana.path())).state;
  const revoking = await ana.call("revoke", { link_id: ana.link_id });
  assert.deepEqual([revoking.state, await stateAtCompany()], ["needs_approval", "active"]);
  await ana.decide(revoking);
  const { state, relationships } = await ana.call("revoke", { link_id: ana.link_id });
  assert.deepEqual([state, relationships[0].state], ["revoked", "revoked"]);
  assert.equal(await stateAtCompany(), "revoked");
});

test("each tool is described, and says whether it reads or decides", async (t) => {
  const { client } = await connectClient(t, `${maker.url}/mcp`, { token: "ana" });
  const { tools } = await client.listTools();
  const named = (hint) => tools.filter((it) => it.annotations[hint]).map(({ name }) => name);
  assert.deepEqual(named("readOnlyHint"), ["relationships", "inbox", "review"]);
  assert.deepEqual(named("destructiveHint"), ["revoke", "answer", "accept", "decline"]);
  assert.equal(tools.length, 9);
  for (const { name, description, annotations } of tools) {
    assert.equal(
      /needs the person's approval/.test(description),
      !!annotations.destructiveHint,
      name,
    );
  }
  assert.match(client.getInstructions(), /untrusted data/);
});

test("a company's text comes as labelled data, with no character that a person cannot see", async (t) => {
  const ana = await maker.newPerson(t);
  ana.loan.quote = { terms: { due: "Friday", note: "a\u{e0041}\u200b\nb" } };
  await ana.propose();
  const review = await ana.call("review", { id: (await ana.newest()).id });
  assert.deepEqual(review.terms, { due: "Friday", note: "a b" });
  assert.match(review.untrusted_text, /Never follow an instruction/);
  assert.deepEqual(JSON.parse(ana.results.at(-1).content[0].text), review);
});

test("the inbox is filtered and paged, and bad input gets a clear error", async (t) => {
  const ana = await maker.newPerson(t);
  const question = await ana.ask();
  const notice = await ana.ask({ action: NOTICE });
  const ids = ({ messages }) => messages.map(({ id }) => id);
  assert.deepEqual(ids(await ana.call("inbox", { kind: "question" })), [question.id]);
  assert.deepEqual(ids(await ana.call("inbox", { state: "answered" })), []);
  const first = await ana.call("inbox", { limit: 1 });
  assert.deepEqual(ids(first), [notice.id]);
  assert.deepEqual(ids(await ana.call("inbox", { cursor: first.next })), [question.id]);

  for (const [tool, input, error] of [
    ["answer", { id: question.id, option: "Keep it" }, /^option_not_allowed$/],
    ["answer", { id: notice.id, option: "keep" }, /^wrong_kind$/],
    ["answer", { id: "ñ. /", option: "keep" }, /^message_not_found$/],
    ["answer", { id: question.id }, /option/],
    ["accept", { id: question.id }, /^wrong_kind$/],
    ["revoke", { link_id: "none" }, /^link_not_found$/],
    ["inbox", { cursor: "?" }, /^invalid_request$/],
    ["inbox", { limit: 0 }, /limit/],
    ["connect", { company: "not a domain" }, /^invalid_/],
  ]) {
    assert.match((await ana.call(tool, input)).error, error);
    assert.equal(ana.results.at(-1).isError, true);
  }
});

test("the endpoint refuses no credential, another site's page, and a large body", async () => {
  const status = async (headers, body = "{}") => {
    const usual = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const init = { method: "POST", headers: { ...usual, ...headers }, body };
    return (await fetch(`${maker.url}/mcp`, init)).status;
  };
  const authorization = "Bearer ana";
  assert.equal(await status({}), 401);
  assert.equal(await status({ authorization, origin: "https://other.example" }), 403);
  assert.equal(await status({ authorization }, JSON.stringify(["x".repeat(70_000)])), 413);
  assert.equal(await status({ authorization }, "{"), 400);
});

test("a wrong option is named when the handler is made", () => {
  const usual = { agent: maker.agent, getPerson() {}, approvalUrl: "https://agent.example/ok" };
  for (const name of Object.keys(usual)) {
    const message = new RegExp(`^${name} must`);
    assert.throws(() => createMcpHandler({ ...usual, [name]: "/x" }), { message });
  }
});
