// One table of cases, in every runtime and on both signature back ends.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { ANCHORING } from "./anchoring.js";
import { MockCompany } from "./company.js";
import { MESSAGES } from "./messages.js";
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
  });
}
