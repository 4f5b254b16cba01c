// Checks a proof as VXP Proof 0.1 describes it, with jose and none of the product's code.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as jose from "jose";
import { ok, request } from "../support/http.js";

const COMPANY_KINDS = ["terms", "company_review", "outcome", "correction"];
const ORDER =
  /^request terms( counter terms)*( user_approval( company_review)?( execution( read_back)?)?)? outcome( read_back| correction)*$/;

/** RFC 8785, for integers. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const member = (name) => `${JSON.stringify(name)}:${canonical(value[name])}`;
  return `{${Object.keys(value).toSorted().map(member)}}`;
}

const hash = (text) => createHash("sha256").update(text).digest("base64url");
export const digestOf = (value) => `sha-256:${hash(canonical(value))}`;

export function termsDigest(company, { operation_id, proposal }) {
  const { revision, summary, terms, expires_at, user_approval_required } = proposal;
  const offered = { revision, summary, terms, expires_at, user_approval_required };
  return digestOf({ company, operation_id, ...offered });
}

/** RFC 9901: `observed`, with each disclosure in place of its hash. */
function disclose({ _sd = [], ...observed }, disclosures) {
  assert.deepEqual(disclosures.map(hash).toSorted(), _sd);
  for (const disclosure of disclosures) {
    const [salt, name, value] = JSON.parse(Buffer.from(disclosure, "base64url"));
    assert.ok(Buffer.from(salt, "base64url").length >= 16);
    observed[name] = value;
  }
  return observed;
}

async function open(statement, signers) {
  const [jws, ...disclosures] = statement.split("~");
  assert.equal(disclosures.pop(), "");
  const { issuer, keys } = signers[COMPANY_KINDS.includes(jose.decodeJwt(jws).kind) ? 0 : 1];
  const { payload, protectedHeader, key } = await jose.compactVerify(jws, keys);
  const kid = await jose.calculateJwkThumbprint(await jose.exportJWK(key));
  assert.deepEqual(protectedHeader, { alg: "ES256", kid, typ: "vxp-stmt+sd-jwt" });

  const text = Buffer.from(payload).toString();
  const claims = JSON.parse(text);
  assert.equal(text, canonical(claims));
  assert.equal(claims.iss, issuer);
  if (claims.kind === "read_back")
    claims.body.observed = disclose(claims.body.observed, disclosures);
  else assert.deepEqual(disclosures, []);
  return { ...claims, text, digest: `sha-256:${hash(jws.slice(0, jws.lastIndexOf(".")))}` };
}

function checkResult(chain, view) {
  const results = chain.filter(({ kind }) => kind === "outcome" || kind === "correction");
  results.slice(1).forEach(({ body }, at) => assert.equal(body.corrects, results[at].digest));
  const { kind, seq, body } = results.at(-1);
  const { poppy } = view.projections;
  assert.equal(body.state, poppy === "in_progress" ? "unknown" : poppy);
  assert.equal(body.result_summary_digest, digestOf(view.result?.summary ?? ""));
  if (body.state !== "succeeded") return;

  const readBack = chain[seq - 1];
  const { read_back_terms } = chain.findLast((it) => it.kind === "terms").body;
  const promised = read_back_terms.map((name) => [name, view.proposal.terms[name]]);
  assert.ok(promised.length > 0);
  assert.deepEqual(readBack.body, {
    method: "system_read_back",
    source: "company_system",
    matches_terms: true,
    observed: Object.fromEntries(promised),
  });
  if (kind === "correction") assert.equal(body.read_back, readBack.digest);
}

/** Asserts that the package proves the view. Gives the `chain`, its `kinds`, and `body(kind)`. */
export async function auditChain({ agent, sub }, proof, view) {
  const { issuer, vxp_proof } = await agent.metadata();
  const signers = await Promise.all(
    [{ issuer, ...vxp_proof }, vxp_proof.operator].map(async (signer) => ({
      issuer: signer.issuer,
      keys: jose.createLocalJWKSet(ok(await request(signer.jwks_uri))),
    })),
  );
  const { statements, ...envelope } = proof;
  const common = { v: "0.1", company: issuer, op: view.operation_id };
  assert.deepEqual(envelope, common);

  const chain = await Promise.all(statements.map((statement) => open(statement, signers)));
  chain.forEach((statement, seq) => {
    const prev = chain[seq - 1]?.digest ?? null;
    assert.partialDeepStrictEqual(statement, {
      ...common,
      seq,
      prev,
      aud: agent.clientId,
      user: sub,
    });
    assert.ok(Number.isInteger(statement.iat));
  });
  const kinds = chain.map(({ kind }) => kind).join(" ");
  assert.match(kinds, ORDER);

  const latest = { revision: view.proposal.revision, terms_digest: termsDigest(issuer, view) };
  for (const { kind, body } of chain.slice(chain.findLastIndex((it) => it.kind === "terms"))) {
    if (kind !== "read_back") assert.partialDeepStrictEqual(body, latest);
  }
  checkResult(chain, view);
  return { chain, kinds, body: (kind) => chain.findLast((it) => it.kind === kind).body };
}
