// What the verifier refuses rather than pass over, and where it will not be led.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fetchMaterial, verifyProof } from "vxp-relationship/verify";
import { ProofCompany } from "./proof/company.js";

test("a saved anchor with anything that is not checked anchors no proof", async (t) => {
  const company = await ProofCompany.start(t);
  const [proof, { issuer }] = [await company.proof(), company];
  const verify = (more, named) =>
    verifyProof(proof, {
      material: { ...company.material(), anchor: { issuer, ...more } },
      ...named,
    });
  assert.equal((await verify({ card: null })).valid, true);
  for (const name of ["card", "domain", "pact"]) {
    for (const named of [{}, { issuer }]) {
      const { error, description } = await verify({ [name]: "other.example" }, named);
      assert.equal(error, "issuer_not_anchored");
      assert.match(description, new RegExp(`anchor.${name}`));
    }
  }
});

test("an option that a proof is not checked against is thrown", async (t) => {
  const company = await ProofCompany.start(t);
  const [proof, { issuer }] = [await company.proof(), company];
  for (const name of ["card", "pactReceipt"]) {
    const thrown = { name: "TypeError", message: new RegExp(name) };
    await assert.rejects(verifyProof(proof, { issuer, [name]: "x" }), thrown);
  }
  const shared = { issuer, card: undefined, now: 1, subject: "for the other messages" };
  assert.equal((await verifyProof(proof, shared)).valid, true);
});

test("a company's document cannot lead to a private name", async (t) => {
  // Every fetch is answered here, so nothing leaves this process.
  const { mock } = t.mock.method(globalThis, "fetch");
  const domain = "shop.example";
  for (const host of ["db.internal", "printer.LOCAL.", "nas.home.arpa", "wiki.corp:8443"]) {
    const document = { protocol: "vxp", version: "0.1", organization: { domain } };
    mock.mockImplementation(async () => Response.json({ ...document, issuer: `https://${host}` }));
    mock.resetCalls();
    await assert.rejects(fetchMaterial({ domain }), /without a public host name/);
    assert.equal(mock.callCount(), 1);
  }
});
