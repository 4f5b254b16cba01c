// Whole verdicts, from live and saved documents. Each test takes a company and `verifyProof`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { newKey } from "../company.js";
import { SUCCESS } from "./company.js";

export const SOURCES = {
  async "gives a proof's verdict in the format's order, from live documents"(company, verify) {
    const options = { issuer: company.issuer, operation: company.operation() };
    const expected = {
      valid: true,
      final_state: "succeeded",
      revision: 1,
      approval: "agent_asserted",
      derived_assurance: [
        "issuer_key_attested",
        "operator_observed",
        "operator_reported_read_back",
        "operator_reported_agent_approval",
      ],
      single_root: "operator",
      custody_declared: "operator_hosted",
      logged: false,
      company: company.issuer,
      anchor: "issuer",
      key_source: "issuer_metadata_live",
      profile: "issuer",
      statements: 6,
      log_inclusion: "ok",
      tree_size: 9,
      live_tree_size: 13,
      consistency: "ok",
      witnesses: 0,
      operation: "matches",
    };
    const verdict = await verify(await company.logged(), options);
    assert.deepEqual(Object.entries(verdict), Object.entries(expected));
    assert.equal(company.fetched.length, 6);
  },

  async "counts no approval that a review denied"(company, verify) {
    const denial = [
      ["company_review", { decision: "denied" }],
      ["outcome", { state: "failed" }],
    ];
    const proof = await company.proof([...SUCCESS.slice(0, 3), ...denial]);
    const verdict = await verify(proof, { domain: company.domain });
    assert.deepEqual(
      [verdict.revision, verdict.approval, verdict.derived_assurance, verdict.log_inclusion],
      [null, null, ["issuer_key_attested"], "absent"],
    );
  },

  async "calls the state of an unfinished proof unknown"(company, verify) {
    const verdict = await verify(await company.proof(["request"]), { issuer: company.issuer });
    const expected = { valid: false, error: "no_outcome", seq: null, final_state: "unknown" };
    assert.deepEqual(verdict, expected);
  },

  async "fetches nothing for a proof with material, or with no anchor"(company, verify) {
    const proof = await company.logged();
    const saved = await verify(proof, { material: JSON.stringify(company.material()) });
    assert.equal(saved.key_source, "issuer_metadata_saved");
    assert.equal((await verify(proof, {})).error, "no_anchor");
    assert.deepEqual(company.fetched, []);
  },

  async "stops trusting a proof key once it is withdrawn"(company, verify) {
    const [proof, options] = [await company.proof(), { issuer: company.issuer }];
    assert.equal((await verify(proof, options)).valid, true);
    company.keys.company = await newKey();
    assert.deepEqual(await verify(proof, options), { valid: false, error: "unknown_key", seq: 1 });
  },

  async "tells a document that cannot be fetched from a bad proof"(company, verify) {
    const proof = await company.logged();
    company.logDocuments = {};
    const { error, unavailable, description } = await verify(proof, { issuer: company.issuer });
    assert.deepEqual([error, unavailable], ["issuer_not_anchored", "status"]);
    assert.match(description, /log\/checkpoint answered 404/);
  },

  async "refuses a log's URL that is not https"(company, verify) {
    const url = "data:application/json,{}";
    company.metadata.vxp_proof.log.jwks_uri = url;
    const verdict = await verify(await company.logged(), { issuer: company.issuer });
    assert.deepEqual(verdict, { valid: false, error: `insecure_url:${url}`, seq: null });
  },

  async "throws on a proof's option that would skip a check"(company, verify) {
    const { issuer, domain } = company;
    for (const options of [{ issuer, clientId: "" }, { issuer, domain }, { material: "{" }]) {
      assert.equal((await verify(await company.proof(), options)).thrown, "TypeError");
    }
  },

  async "verifies another implementation's proof"(_, verify, t) {
    if (!process.env.VXP_SAMPLES) return t.skip("VXP_SAMPLES is not set");
    const [proof, material, operation] = ["package", "material", "operation"].map((name) =>
      readFileSync(join(process.env.VXP_SAMPLES, `proof/${name}.json`), "utf8"),
    );
    assert.partialDeepStrictEqual(await verify(proof, { material, operation }), {
      valid: true,
      final_state: "succeeded",
      approval: "agent_asserted",
      log_inclusion: "ok",
      operation: "matches",
      key_source: "issuer_metadata_saved",
    });
  },
};
