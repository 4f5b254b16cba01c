// Where keys come from. Each test takes a company and `verify(kind, message, options)`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MockCompany, newKey } from "./company.js";

const unavailable = (reason) => ({
  thrown: "KeysUnavailableError",
  code: "keys_unavailable",
  reason,
});
const kindOf = ({ thrown, code, reason }) => ({ thrown, code, reason });

export const ANCHORING = {
  async "gives the claims as signed, and fetches each document once"(company, verify) {
    const claims = company.claims("request", { extra: [1.5, null] });
    const jws = await company.sign("request", { claims });
    const calls = Array.from({ length: 5 }, () => verify("request", jws));
    const verdicts = [...(await Promise.all(calls)), await verify("request", jws)];
    for (const verdict of verdicts) assert.deepEqual(verdict, { valid: true, claims });
    assert.equal(company.fetched.length, 2);
  },

  async "gives a replayed request the same jti, by which an inbox refuses it"(company, verify) {
    const jws = await company.sign("request");
    const [first, replayed] = [await verify("request", jws), await verify("request", jws)];
    assert.deepEqual([first.claims.jti, replayed], [company.claims("request").jti, first]);
    const late = await verify("request", jws, { now: first.claims.exp + 30 });
    assert.equal(late.error, "message_expired");
  },

  async "anchors on a domain that the issuer lists"(company, verify) {
    const options = { issuer: undefined, domain: ` ${company.origin.toUpperCase()}/` };
    const jws = await company.sign("request");
    company.metadata.vxp_proof.domains = ["other.example"];
    assert.deepEqual(kindOf(await verify("request", jws, options)), unavailable("not_anchored"));
    company.metadata.vxp_proof.domains.push(company.domain);
    assert.equal((await verify("request", jws, options)).valid, true);
  },

  async "never follows the issuer that a message claims"(company, verify, t) {
    const other = await MockCompany.start(t);
    await verify("request", await company.sign("request"));
    assert.equal((await verify("request", await other.sign("request"))).error, "wrong_issuer");
    assert.deepEqual([company.keyFetches, other.fetched], [1, []]);
  },

  async "refuses keys that are not under the issuer, unfetched"(company, verify) {
    company.metadata.vxp_relationship.jwks_uri = `${company.origin}/e/other/keys`;
    const outcome = await verify("request", await company.sign("request"));
    assert.deepEqual([kindOf(outcome), company.keyFetches], [unavailable("not_anchored"), 0]);
  },

  async "refuses a kid that is not the key's thumbprint"(company, verify) {
    company.key.jwk.kid = "key-1";
    assert.equal((await verify("request", await company.sign("request"))).error, "unknown_key");
  },

  async "follows a rotation with one refetch, and drops the withdrawn key"(company, verify) {
    const before = await company.sign("request");
    assert.equal((await verify("request", before)).valid, true);
    const key = await newKey();
    company.jwks.keys = [{ kty: "OKP", crv: "Ed25519", x: "AA" }, key.jwk];
    const after = await company.sign("request", { key });
    const verdicts = await Promise.all([verify("request", after), verify("request", after)]);
    assert.deepEqual(
      verdicts.map(({ valid }) => valid),
      [true, true],
    );
    assert.equal((await verify("request", before)).error, "unknown_key");
    assert.equal(company.keyFetches, 2);
  },

  async "refetches once for 100 unknown kids"(company, verify) {
    await verify("request", await company.sign("request"));
    for (let kid = 0; kid < 100; kid++) {
      const jws = await company.sign("request", { header: { kid: `kid${kid}` } });
      assert.equal((await verify("request", jws)).error, "unknown_key");
    }
    assert.equal(company.keyFetches, 2);
  },

  async "says why keys are unavailable, and does not remember it"(company, verify) {
    const jws = await company.sign("request");
    const location = `${company.issuer}/moved`;
    for (const [reason, outage] of [
      ["status", () => new Response("<html>", { status: 403 })],
      ["status", () => new Response(null, { status: 302, headers: { location } })],
      ["too_large", () => new Response(" ".repeat(300_000))],
      ["not_anchored", () => new Response("<html>")],
      ["unreachable", () => Response.error()],
    ]) {
      company.outage = outage;
      assert.deepEqual(kindOf(await verify("request", jws)), unavailable(reason));
    }
    assert.ok(!company.fetched.some((path) => path.endsWith("/moved")));
    company.outage = undefined;
    assert.equal((await verify("request", jws)).valid, true);
  },

  async "in an outage, known keys serve and an unknown one is not called invalid"(company, verify) {
    const jws = await company.sign("request");
    await verify("request", jws);
    company.outage = () => new Response(null, { status: 503 });
    const rotated = await company.sign("request", { key: await newKey() });
    assert.deepEqual(kindOf(await verify("request", rotated)), unavailable("status"));
    assert.deepEqual(kindOf(await verify("request", rotated)), unavailable("status"));
    assert.deepEqual([(await verify("request", jws)).valid, company.keyFetches], [true, 2]);
  },

  async "fetches nothing for what is no JWS"(company, verify) {
    assert.equal((await verify("request", "a.b")).error, "malformed_message");
    assert.deepEqual(company.fetched, []);
  },

  async "fetches nothing with jwks or material"(company, verify) {
    const { jwks, domain, issuer, documents: docs } = company;
    const jws = await company.sign("receipt");
    const material = { anchor: { issuer }, docs };
    for (const options of [
      { jwks },
      { jwks: `\uFEFF${JSON.stringify(jwks)}\n` },
      { jwks, issuer: undefined, domain },
      { material },
      { material, issuer: undefined },
      { material: JSON.stringify({ docs }), issuer: undefined, domain },
    ]) {
      assert.equal((await verify("receipt", jws, options)).valid, true, JSON.stringify(options));
    }
    const elsewhere = { jwks, issuer: undefined, domain: "localhost:1" };
    assert.equal((await verify("receipt", jws, elsewhere)).error, "wrong_issuer");
    assert.equal((await verify("receipt", jws, { jwks: { keys: [] } })).error, "unknown_key");
    const overruled = await verify("receipt", jws, { material, issuer: `${issuer}2` });
    assert.deepEqual([kindOf(overruled), company.fetched], [unavailable("not_anchored"), []]);
  },

  async "verifies another implementation's agreement"(_, verify, t) {
    if (!process.env.VXP_SAMPLES) return t.skip("VXP_SAMPLES is not set");
    const sample = (name) => JSON.parse(readFileSync(join(process.env.VXP_SAMPLES, name), "utf8"));
    const entry = sample("agreement/relationship.json");
    const options = {
      issuer: "http://localhost:3730/e/ferreteria-demo",
      clientId: "http://localhost:3734/agent.json",
      jwks: sample("agreement/jwks.json"),
    };
    const at = (now) => verify("agreement", entry, { ...options, now });
    assert.equal((await at(1792708300)).claims.rel, entry.relationship_id);
    assert.equal((await at(1792711828)).valid, true);
    assert.equal((await at(1792711829)).error, "relationship_expired");
  },
};
