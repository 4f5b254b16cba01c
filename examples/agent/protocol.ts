// Everything that the agent says to a company or checks in what it hears (docs/protocol.md).

import {
  decodeJwt,
  exportJWK,
  generateKeyPair,
  importJWK,
  type JWK,
  SignJWT,
  calculateJwkThumbprint,
} from "jose";
import * as oauth from "oauth4webapi";
import { verifyAgreement, verifyCompanyRequest } from "vxp-relationship/verify";
import type { LinkView, Wish } from "./views.ts";

const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const TIMEOUT_MS = 15_000;

export interface Company {
  name: string;
  endpoint: string;
  metadata: oauth.AuthorizationServer;
}

/** A company, and the pseudonym by which it alone knows the person. */
export interface Peer {
  company: Company;
  subject: string;
}

/** Something was refused, by us or by the company. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, description: string) {
    super(description);
    this.status = status;
    this.code = code;
  }
}

export async function generateKey(): Promise<JWK> {
  const jwk = await exportJWK((await generateKeyPair("ES256", { extractable: true })).privateKey);
  return { ...jwk, kid: await calculateJwkThumbprint(jwk), alg: "ES256", use: "sig" };
}

/** Unverified, so good only for finding the agreement to verify the message against. */
export function claimedRelationship(jws: string): { issuer: unknown; id: unknown } {
  try {
    const { iss, rel } = decodeJwt(jws);
    return { issuer: iss, id: rel };
  } catch {
    throw new Refusal(400, "malformed_message", "message is not a JWS");
  }
}

export class Client {
  readonly id: string;
  readonly #origin: string;
  readonly #jwk: JWK;
  /** An agent that is itself on plain http is on a laptop, and may talk to companies there. */
  readonly #local: boolean;

  constructor(origin: string, jwk: JWK) {
    this.id = `${origin}/agent.json`;
    this.#origin = origin;
    this.#jwk = jwk;
    this.#local = origin.startsWith("http:");
  }

  metadataDocument() {
    return {
      client_id: this.id,
      client_name: "Example Agent",
      jwks_uri: `${this.#origin}/jwks.json`,
      token_endpoint_auth_method: "private_key_jwt",
      grant_types: [JWT_BEARER, "urn:ietf:params:oauth:grant-type:device_code"],
      dpop_bound_access_tokens: true,
      extensions: {
        "vxpprotocol.org/relationship": { version: "0.1", inbox_uri: `${this.#origin}/inbox` },
      },
    };
  }

  publicKeys() {
    const { d: _private, ...key } = this.#jwk;
    return { keys: [key] };
  }

  /** Takes a domain, or any URL on it. */
  async discover(typed: string): Promise<Company> {
    const domain = typed.trim().replace(/^https?:\/\//i, "");
    const site = URL.parse(`${this.#local ? "http" : "https"}://${domain}`);
    if (!site) throw new Refusal(400, "invalid_request", `"${typed}" is not a domain`);
    const vxp = await fetch(new URL("/.well-known/vxp.json", site), {
      redirect: "manual",
      signal: this.#http.signal(),
    })
      .then((response) =>
        response.json<{
          issuer: string;
          endpoint: string;
          organization?: Record<string, string>;
        }>(),
      )
      .catch(() => null);
    if (vxp?.organization?.domain?.toLowerCase() !== site.host) {
      throw new Refusal(
        502,
        "company_not_found",
        `${site.host} serves no vxp.json for that domain`,
      );
    }
    const issuer = new URL(vxp.issuer);
    const response = await oauth.discoveryRequest(issuer, { ...this.#http, algorithm: "oauth2" });
    const metadata = await oauth.processDiscoveryResponse(issuer, response);
    return { name: vxp.organization.name ?? site.host, endpoint: vxp.endpoint, metadata };
  }

  async requestRelationship({ metadata, endpoint }: Company, wish: Wish) {
    const offer = metadata.vxp_relationship as { company_initiated_actions: string[] } | undefined;
    const entry = {
      type: "https://vxpprotocol.org/rar/relationship",
      identifier: "relationship",
      actions: wish.actions ?? offer?.company_initiated_actions,
      limits: { max_per_day: wish.max_per_day, duration_seconds: wish.duration_seconds },
    };
    const parameters = { resource: endpoint, authorization_details: JSON.stringify([entry]) };
    const response = await oauth.deviceAuthorizationRequest(
      metadata,
      this.#client,
      await this.#authentication(),
      parameters,
      this.#http,
    );
    const device = await oauth.processDeviceAuthorizationResponse(metadata, this.#client, response);
    const url = device.verification_uri_complete ?? device.verification_uri;
    if (new URL(url).origin !== new URL(metadata.issuer).origin) {
      throw new Refusal(
        502,
        "consent_outside_issuer",
        "the consent page is not on the issuer's origin",
      );
    }
    return { ...device, url };
  }

  /** One poll: the relationship with its agreement verified (R4), or why there is none. */
  async redeem(peer: Peer, deviceCode: string) {
    let token;
    try {
      ({ token } = await this.#grant(peer, "urn:ietf:params:oauth:grant-type:device_code", {
        device_code: deviceCode,
      }));
    } catch (error) {
      if (!(error instanceof oauth.ResponseBodyError)) throw error;
      if (error.error === "authorization_pending" || error.error === "slow_down")
        return error.error;
      return error.error === "access_denied" ? "declined" : "lapsed";
    }
    const [granted] = (token.relationships ?? []) as { agreement: string }[];
    if (!granted) return "declined";
    const verdict = await verifyAgreement(granted.agreement, this.#expecting(peer));
    return verdict.valid ? { id: verdict.claims.rel, agreement: granted.agreement } : "lapsed";
  }

  /** R7. Gives the message's `jti`. */
  async checkMessage(peer: Peer, agreement: string, jws: string): Promise<string> {
    const verdict = await verifyCompanyRequest(jws, { ...this.#expecting(peer), agreement }).catch(
      (error: Error) => {
        throw new Refusal(503, "relationship_keys_unavailable", error.message);
      },
    );
    if (verdict.valid) return verdict.claims.jti;
    const unauthentic = ["unknown_key", "invalid_signature", "message_expired"].includes(
      verdict.error,
    );
    throw new Refusal(unauthentic ? 401 : 403, verdict.error, verdict.description);
  }

  /** R11 and R10. */
  async relationship(peer: Peer, method: "GET" | "DELETE", id: string): Promise<LinkView["state"]> {
    return (await this.#call<LinkView>(peer, method, `/relationships/${encodeURIComponent(id)}`))
      .state;
  }

  /** R17. `jws` has passed `checkMessage`. Gives the receipt. */
  async reply(peer: Peer, jws: string, decision: string): Promise<string> {
    const { rel, content } = decodeJwt<{ rel: string; content: { alert_id?: string } }>(jws);
    const path = `/relationships/${encodeURIComponent(rel)}/replies`;
    const body = JSON.stringify({ alert_id: content.alert_id, decision });
    return (await this.#call<{ receipt: string }>(peer, "POST", path, body)).receipt;
  }

  /** A bare session is enough for a relationship's routes, so no token is ever stored. */
  async #call<T>(peer: Peer, method: string, path: string, body?: string): Promise<T> {
    const { token, DPoP } = await this.#grant(peer, JWT_BEARER, {});
    const url = new URL(peer.company.endpoint + path);
    const headers = new Headers(body ? { "content-type": "application/json" } : {});
    const response = await oauth.protectedResourceRequest(
      token.access_token,
      method,
      url,
      headers,
      body,
      { ...this.#http, DPoP },
    );
    const answer = await response.json<T & { error: string; error_description?: string }>();
    if (response.ok) return answer;
    throw new Refusal(response.status, answer.error, answer.error_description ?? answer.error);
  }

  async #grant({ company, subject }: Peer, type: string, parameters: Record<string, string>) {
    const { metadata, endpoint } = company;
    const assertion = await new SignJWT({
      iss: this.id,
      sub: subject,
      aud: metadata.issuer,
      jti: crypto.randomUUID(),
    })
      .setProtectedHeader({ alg: "ES256", kid: this.#jwk.kid })
      .setIssuedAt()
      .setExpirationTime("60s")
      .sign(this.#jwk);
    const DPoP = oauth.DPoP({}, await this.#keyPair());
    const form = { ...parameters, assertion, resource: endpoint };
    const response = await oauth.genericTokenEndpointRequest(
      metadata,
      this.#client,
      await this.#authentication(),
      type,
      form,
      { ...this.#http, DPoP },
    );
    return {
      token: await oauth.processGenericTokenEndpointResponse(metadata, this.#client, response),
      DPoP,
    };
  }

  /** One DPoP key throughout, so that a device code can be redeemed again after a lost response. */
  async #keyPair(): Promise<oauth.CryptoKeyPair> {
    const [privateKey, publicKey] = await Promise.all(
      [this.#jwk, ...this.publicKeys().keys].map((jwk) => importJWK(jwk, "ES256")),
    );
    return { privateKey, publicKey } as oauth.CryptoKeyPair;
  }

  async #authentication(): Promise<oauth.ClientAuth> {
    return oauth.PrivateKeyJwt({ key: (await this.#keyPair()).privateKey, kid: this.#jwk.kid });
  }

  #expecting({ company, subject }: Peer) {
    return { issuer: company.metadata.issuer, clientId: this.id, subject };
  }

  get #client(): oauth.Client {
    return { client_id: this.id };
  }

  get #http() {
    return {
      signal: () => AbortSignal.timeout(TIMEOUT_MS),
      [oauth.allowInsecureRequests]: this.#local,
    };
  }
}
