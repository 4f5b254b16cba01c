// A company that issues proofs, right or wrong, and keeps a transparency log.

import { randomBytes } from "node:crypto";
import { CompactSign } from "jose";
import { CLIENT_ID, MockCompany, NOW, newKey } from "../company.js";
import { base64url, canonical, digest, digestOfText, salt, sha256 } from "./format.js";
import { consistencyPath, inclusionPath, rootOf } from "./format.js";

export const OP = "op_7Hq2";
export const RESULT = "The order now arrives on 20 January.";
export const TERMS = { date: "2027-01-20", address: "1 Example Street", vxp_salt: salt() };
export const OBSERVED = { date: TERMS.date, address: TERMS.address };
export const EXECUTED = ["request", "terms", "user_approval", "execution"];
export const SUCCESS = [...EXECUTED, "read_back", "outcome"];
export const UNKNOWN = [...EXECUTED, ["outcome", { state: "unknown" }]];

const COMPANY_KINDS = ["terms", "company_review", "outcome", "correction", "revocation"];
const FINAL_KINDS = ["outcome", "correction", "revocation"];
const LOG_ORIGIN = "log.example/v0";

const sign = (text, header, key) =>
  new CompactSign(Buffer.from(text))
    .setProtectedHeader({ alg: "ES256", kid: key.jwk.kid, ...header })
    .sign(key.privateKey, { crit: { urgent: true } });

export class ProofCompany extends MockCompany {
  /** The log's checkpoint and consistency proof, by URL. */
  logDocuments = {};

  static async start(t) {
    const company = await super.start(t);
    const { issuer, origin } = company;
    company.operator = `${origin}/operator`;
    company.keys = { company: await newKey(), operator: await newKey(), log: await newKey() };
    Object.assign(company.metadata.vxp_proof, {
      version: "0.1",
      company: issuer,
      jwks_uri: `${issuer}/proof-keys`,
      operator: { issuer: company.operator, jwks_uri: `${company.operator}/jwks` },
      custody: "operator_hosted",
      log: {
        origin: LOG_ORIGIN,
        jwks_uri: `${origin}/log/jwks`,
        checkpoint_url: `${origin}/log/checkpoint`,
        consistency_url: `${origin}/log/consistency`,
        witnesses: [],
      },
    });
    return company;
  }

  get documents() {
    return {
      ...super.documents,
      [`${this.issuer}/proof-keys`]: { keys: [this.keys.company.jwk] },
      [`${this.operator}/jwks`]: { keys: [this.keys.operator.jwk] },
      [`${this.origin}/log/jwks`]: { keys: [this.keys.log.jwk] },
      ...this.logDocuments,
    };
  }

  /** A copy of what it publishes. `changes` maps part of a URL to a function of that document. */
  material(changes = {}) {
    const docs = structuredClone(this.documents);
    for (const [part, change] of Object.entries(changes)) {
      const url = Object.keys(docs).find((it) => it.includes(part));
      docs[url] = change(docs[url]);
    }
    return { anchor: { issuer: this.issuer }, docs };
  }

  #proposal(changes) {
    const shown = { summary: "Deliver on 20 January.", expires_at: "2027-01-15T09:00:00Z" };
    return {
      operation_id: OP,
      revision: 1,
      terms: TERMS,
      user_approval_required: true,
      ...shown,
      ...changes,
    };
  }

  termsDigest(changes) {
    return digest({ company: this.issuer, ...this.#proposal(changes) });
  }

  /** What the agent holds of the operation that `SUCCESS` proves. */
  operation(changes) {
    return this.#proposal({ state: "succeeded", result: { summary: RESULT }, ...changes });
  }

  #usualBody(kind, earlier) {
    const latest = (...kinds) => earlier.findLast((it) => kinds.includes(it.kind));
    const revision = latest("terms")?.body.revision ?? 0;
    const cited = { revision, terms_digest: latest("terms")?.body.terms_digest };
    const result = { state: "succeeded", result_summary_digest: digest(RESULT) };
    const lastFinal = latest(...FINAL_KINDS)?.digest;
    return {
      request: { channel: "vxp", client_id: CLIENT_ID },
      terms: {
        revision: revision + 1,
        terms_digest: this.termsDigest({ revision: revision + 1 }),
        capability: "order.reschedule",
        company_review_required: false,
        read_back_terms: Object.keys(OBSERVED),
      },
      counter: { base_revision: revision, from: "personal_agent" },
      user_approval: { ...cited, method: "agent_asserted" },
      company_review: { ...cited, decision: "approved", role: "dispatcher" },
      execution: { ...cited, attempt: 1 },
      read_back: { method: "system_read_back", matches_terms: true, observed: OBSERVED },
      outcome: { ...cited, ...result },
      correction: { ...result, corrects: lastFinal, read_back: latest("read_back")?.digest },
      revocation: { revokes: lastFinal, reason: "issued_in_error" },
    }[kind];
  }

  /**
   * A step is a kind, or `[kind, changes to its body, faults]`. The faults: other members of the
   * `payload` or `header`, another `key`, its `disclosures`, and functions that rewrite its payload's
   * `text` before signing and its `wire` form after.
   */
  async proof(steps = SUCCESS, { op = OP } = {}) {
    const issued = [];
    for (const step of steps) {
      const [kind, changes, faults = {}] = [step].flat();
      const { text = String, wire = String, disclosures = [] } = faults;
      const role = COMPANY_KINDS.includes(kind) ? "company" : "operator";
      const body = { ...this.#usualBody(kind, issued), ...changes };
      const parties = { company: this.issuer, op, aud: CLIENT_ID, user: "usr_1" };
      const place = { seq: issued.length, prev: issued.at(-1)?.digest ?? null };
      const iss = role === "company" ? this.issuer : this.operator;
      const iat = NOW + issued.length * 20;
      const payload = { v: "0.1", kind, iss, iat, ...parties, ...place, body, ...faults.payload };
      const header = { typ: "vxp-stmt+sd-jwt", ...faults.header };
      const jws = await sign(text(canonical(payload)), header, faults.key ?? this.keys[role]);
      const signed = jws.slice(0, jws.lastIndexOf("."));
      const sdJwt = wire([jws, ...disclosures, ""].join("~"));
      issued.push({ kind, body, digest: digestOfText(signed), sdJwt });
    }
    return { v: "0.1", company: this.issuer, op, statements: issued.map((it) => it.sdJwt) };
  }

  checkpoint(leaves, { header, key = this.keys.log, ...changes } = {}) {
    const tree = { tree_size: leaves.length, root_hash: base64url(rootOf(leaves)) };
    const payload = canonical({ iat: NOW, origin: LOG_ORIGIN, ...tree, ...changes });
    return sign(payload, { typ: "vxp-checkpoint+jwt", ...header }, key);
  }

  /**
   * A proof whose statements follow `before` other leaves, in a log that has grown by `after` since.
   * `signed` and `current` change the package's checkpoint and the published one.
   */
  async logged({ before = 3, after = 4, signed, current } = {}) {
    const proof = await this.proof();
    const others = (length) => Array.from({ length }, () => randomBytes(32));
    const secrets = proof.statements.map(() => others(2));
    const ours = secrets.map(([pepper, tag], seq) =>
      sha256([0], sha256(pepper, proof.statements[seq].split("~")[0]), tag),
    );
    const leaves = [...others(before), ...ours];
    const inclusion = secrets.map(([pepper, tag], seq) => ({
      seq,
      leaf_index: before + seq,
      salt: base64url(pepper),
      tag: base64url(tag),
      path: inclusionPath(before + seq, leaves).map(base64url),
    }));
    const grown = [...leaves, ...others(after)];
    this.logDocuments = {
      [`${this.origin}/log/checkpoint`]: `${await this.checkpoint(grown, current)}\n`,
      [`${this.origin}/log/consistency?first=${leaves.length}&second=${grown.length}`]: {
        path: consistencyPath(leaves.length, grown).map(base64url),
      },
    };
    const checkpoint = await this.checkpoint(leaves, signed);
    return { ...proof, log: { origin: LOG_ORIGIN, checkpoint, cosignatures: [], inclusion } };
  }
}
