// A company that shares no code with the product: `jose` signs, and a loopback server publishes.

import { CompactSign, calculateJwkThumbprint, exportJWK, generateKeyPair } from "jose";
import { serve } from "../support/server.js";

export const NOW = 1_800_000_000;
export const CLIENT_ID = "https://agent.example/agent.json";

const KINDS = {
  agreement: {
    typ: "vxp-relationship+jwt",
    actions: ["order.confirm", "order.notify"],
    limits: { max_per_day: 2 },
    exp: NOW + 86_400,
  },
  request: {
    typ: "vxp-company-request+jwt",
    action: "order.confirm",
    content: { summary: "¿Fuiste tú? 🛒", alert_id: "alr_1", options: ["confirm", "block"] },
    exp: NOW + 3600,
  },
  receipt: {
    typ: "vxp-reply-receipt+jwt",
    alert: "alr_1",
    order_ref: "P-1",
    decision: "block",
    answered_at: NOW,
  },
};

export async function newKey() {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const jwk = await exportJWK(publicKey);
  return { privateKey, jwk: { ...jwk, kid: await calculateJwkThumbprint(jwk) } };
}

let companies = 0;

export class MockCompany {
  /** The path of every request so far. */
  fetched = [];
  /** While set, answers in place of the key set. */
  outage;

  static async start(t) {
    const company = new this();
    const { url, close } = await serve((request) => company.#answer(request));
    t.after(close);
    // Ports get reused, and the verifier remembers issuers.
    const path = `/e/shop${++companies}`;
    const key = await newKey();
    const [domain, issuer] = [new URL(url).host, url + path];
    return Object.assign(company, {
      origin: url,
      domain,
      issuer,
      key,
      jwks: { keys: [key.jwk] },
      discovery: { protocol: "vxp", version: "0.1", organization: { domain }, issuer },
      metadata: {
        issuer,
        vxp_proof: { domains: [domain] },
        vxp_relationship: { jwks_uri: `${issuer}/keys` },
      },
    });
  }

  get documents() {
    const { origin, issuer } = this;
    return {
      [`${origin}/.well-known/vxp.json`]: this.discovery,
      [`${origin}/.well-known/oauth-authorization-server${new URL(issuer).pathname}`]:
        this.metadata,
      [`${issuer}/keys`]: this.jwks,
    };
  }

  get keyFetches() {
    return this.fetched.filter((path) => path.endsWith("/keys")).length;
  }

  options(more) {
    return { issuer: this.issuer, clientId: CLIENT_ID, now: NOW, ...more };
  }

  claims(kind, changes) {
    const { typ: _, ...own } = KINDS[kind];
    const common = { iss: this.issuer, aud: CLIENT_ID, sub: "usr_1", rel: "rel_1", iat: NOW };
    return { ...common, jti: "0123456789abcdef", ...own, ...changes };
  }

  header(kind, changes) {
    return { alg: "ES256", typ: KINDS[kind].typ, kid: this.key.jwk.kid, ...changes };
  }

  sign(kind, { claims, header, key = this.key, payload } = {}) {
    const text = payload ?? JSON.stringify(this.claims(kind, claims));
    return new CompactSign(Buffer.from(text))
      .setProtectedHeader(this.header(kind, { kid: key.jwk.kid, ...header }))
      .sign(key.privateKey);
  }

  /** As in a token response's `relationships[]`. */
  async entry(changes) {
    const { rel, actions, limits, exp } = this.claims("agreement");
    const unsigned = { relationship_id: rel, state: "active", actions, limits };
    const expires_at = new Date(exp * 1000).toISOString();
    return { ...unsigned, expires_at, agreement: await this.sign("agreement"), ...changes };
  }

  async #answer({ url }) {
    this.fetched.push(new URL(url).pathname);
    const document = this.documents[url];
    const text = typeof document === "string" ? document : JSON.stringify(document);
    const published = new Response(text, { status: document ? 200 : 404 });
    const response = url.endsWith("/keys") && this.outage ? await this.outage() : published;
    if (response.type !== "error") {
      response.headers.set("access-control-allow-origin", "*");
      response.headers.set("cache-control", "max-age=3600");
    }
    return response;
  }
}
