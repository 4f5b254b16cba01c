// Who the agent is: the documents that publish it, and the credentials that it presents.

import type { JWK } from "jose";
import * as oauth from "oauth4webapi";
import { BoundedCache } from "../shared/bounded-cache.ts";
import { ALG, importKey, type Keyring, sign } from "./keys.ts";
import { now } from "./time.ts";

export const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
export const DEVICE_CODE = "urn:ietf:params:oauth:grant-type:device_code";
const ASSERTION_SECONDS = 60;

export class Identity {
  readonly clientId: string;
  readonly jwksUri: string;
  readonly inboxUri: string;
  readonly statusUri: string;
  readonly origin: string;
  readonly keys: Keyring;
  readonly #name: string;
  /** A handle remembers the nonces that its key was given. */
  readonly #dpop = new BoundedCache<{ handle?: oauth.DPoPHandle }>();

  constructor(base: URL, name: string, keys: Keyring) {
    const at = (path: string) => `${base.origin}${base.pathname.replace(/\/+$/, "")}/${path}`;
    this.clientId = at("agent.json");
    this.jwksUri = at("jwks.json");
    this.inboxUri = at("inbox");
    this.statusUri = at("status");
    this.origin = base.origin;
    this.keys = keys;
    this.#name = name;
  }

  /** A link's DPoP key never changes, so that its device code can be redeemed again after a lost response. */
  async dpop(linkKey: JWK | undefined): Promise<oauth.DPoPHandle> {
    const jwk = linkKey ?? (await this.keys.first());
    const cached = this.#dpop.get(String(jwk.x), () => ({}));
    return (cached.handle ??= oauth.DPoP({}, await importKey(jwk)));
  }

  /** The Client ID Metadata Document. */
  metadata(): object {
    const relationship = { version: "0.1", inbox_uri: this.inboxUri, status_uri: this.statusUri };
    return {
      client_id: this.clientId,
      client_name: this.#name,
      jwks_uri: this.jwksUri,
      redirect_uris: [],
      token_endpoint_auth_method: "private_key_jwt",
      grant_types: [JWT_BEARER, DEVICE_CODE, "refresh_token"],
      extensions: {
        "vxpprotocol.org/relationship": relationship,
        "vxpprotocol.org/proof": { version: "0.1" },
      },
    };
  }

  async jwks(): Promise<object> {
    const keys = await this.keys.published();
    return { keys: keys.map(({ jwk, kid }) => ({ ...jwk, kid, alg: ALG, use: "sig" })) };
  }

  /** RFC 7523 §2.1: names the person to the company, by their pseudonym. */
  async userAssertion(issuer: string, subject: string): Promise<string> {
    const iat = now();
    const claims = { iss: this.clientId, sub: subject, aud: issuer, iat };
    return sign(await this.keys.signing(), {}, { ...claims, exp: iat + ASSERTION_SECONDS });
  }
}
