// One table of cases, in every runtime and on both signature back ends.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { ANCHORING } from "./anchoring.js";
import { MockCompany } from "./company.js";
import { MESSAGES } from "./messages.js";
import { CHAINS } from "./proof/chains.js";
import { ProofCompany } from "./proof/company.js";
import { issueAtEdge } from "./proof/edge.js";
import { PACKAGES } from "./proof/packages.js";
import { SOURCES } from "./proof/sources.js";
import { STATEMENTS } from "./proof/statements.js";
import { inChromium, inNode, inWorkerd } from "./runtimes.js";

const FUNCTIONS = {
  agreement: "verifyAgreement",
  request: "verifyCompanyRequest",
  receipt: "verifyReceipt",
};
const RUNTIMES = {
  Node: inNode,
  workerd: inWorkerd,
  "Chromium with WebCrypto": () => inChromium({ subtle: true }),
  "Chromium without WebCrypto": () => inChromium({ subtle: false }),
};

const issued = await issueAtEdge();

for (const [runtimeName, start] of Object.entries(RUNTIMES)) {
  describe(`the verifier in ${runtimeName}`, () => {
    let runtime;
    before(async () => (runtime = await start()));
    after(() => runtime.close());

    const verifierOf = (company) => (kind, message, options) =>
      runtime.run([FUNCTIONS[kind], message, company.options(options)]);

    if (runtimeName.startsWith("Chromium")) {
      it("is on the back end that it claims", async () => {
        const hasSubtle = await runtime.page.evaluate(() => crypto.subtle !== undefined);
        assert.equal(hasSubtle, !runtimeName.includes("without"));
      });
    }

    it("judges messages", async (t) => {
      const company = await MockCompany.start(t);
      for (const [name, expected, prepare] of MESSAGES) {
        await t.test(`${name}: ${expected}`, async () => {
          const outcome = await verifierOf(company)(...(await prepare(company)));
          const found = outcome.valid ? "valid" : (outcome.error ?? outcome.thrown);
          assert.equal(found, expected, JSON.stringify(outcome));
          assert.ok(outcome.claims ?? outcome.description ?? outcome.message);
        });
      }
    });

    for (const [name, check] of Object.entries(ANCHORING)) {
      it(name, async (t) => {
        const company = await MockCompany.start(t);
        await check(company, verifierOf(company), t);
      });
    }

    const verifyProof = (proof, options) => runtime.run(["verifyProof", proof, options]);

    it("judges proofs", async (t) => {
      const company = await ProofCompany.start(t);
      for (const [name, expected, prepare] of [...STATEMENTS, ...CHAINS, ...PACKAGES]) {
        await t.test(`${name}: ${expected}`, async () => {
          const prepared = await prepare(company);
          const [proof, options] = Array.isArray(prepared) ? prepared : [prepared];
          const verdict = await verifyProof(proof, { material: company.material(), ...options });
          const failure =
            verdict.seq === null ? verdict.error : `${verdict.error} at ${verdict.seq}`;
          const found = verdict.valid ? verdict.final_state : failure;
          assert.equal(found, expected, JSON.stringify(verdict));
        });
      }
    });

    for (const [name, check] of Object.entries(SOURCES)) {
      it(name, async (t) => check(await ProofCompany.start(t), verifyProof, t));
    }

    it("verifies what the edge issued, live and from the material that it saves", async () => {
      const { issuer, clientId, entry, request, receipt, proof, operation } = issued;
      const domain = new URL(issuer).host;
      const material = await runtime.run(["fetchMaterial", { domain }, [proof]]);
      assert.deepEqual(material.anchor, { issuer });
      for (const company of [{ issuer }, { domain }, { material }]) {
        const options = { ...company, clientId };
        for (const call of [
          ["verifyAgreement", entry, options],
          ["verifyCompanyRequest", request, { ...options, agreement: entry }],
          ["verifyReceipt", receipt, options],
        ]) {
          assert.partialDeepStrictEqual(await runtime.run(call), { valid: true });
        }
        assert.partialDeepStrictEqual(await verifyProof(proof, { ...options, operation }), {
          final_state: "succeeded",
          approval: "agent_asserted",
          log_inclusion: "absent",
          operation: "matches",
        });
      }
    });

    it("saves a log's documents, and nothing that does not lead to the company", async (t) => {
      const company = await ProofCompany.start(t);
      const proof = await company.logged();
      const save = (...proofs) =>
        runtime.run(["fetchMaterial", { issuer: company.issuer }, proofs]);
      const material = await save(proof);
      assert.equal((await verifyProof(proof, { material })).consistency, "ok");
      company.metadata.issuer += "/other";
      for (const outcome of [await save(), await save(proof)]) {
        assert.deepEqual([outcome.code, outcome.reason], ["keys_unavailable", "not_anchored"]);
      }
    });
  });
}
