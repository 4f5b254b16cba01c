// Who the agent is: its key, the documents that publish it, and the JWTs that it signs.

import * as jose from "jose";
import * as oauth from "oauth4webapi";
import { now } from "./links.ts";
import type { Records } from "./records.ts";

export const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
export const DEVICE_CODE = "urn:ietf:params:oauth:grant-type:device_code";
const ALG = "ES256";
const ASSERTION_SECONDS = 60;

export interface Key extends oauth.CryptoKeyPair {
  /** The public key. */
  jwk: jose.JWK;
  kid: string;
}

export async function generateJwk(): Promise<jose.JWK> {
  return jose.exportJWK((await jose.generateKeyPair(ALG, { extractable: true })).privateKey);
}

export async function importKey({ kty, crv, x, y, d }: jose.JWK): Promise<Key> {
  const jwk = { kty, crv, x, y };
  const [privateKey, publicKey] = await Promise.all([
    jose.importJWK({ ...jwk, d }, ALG),
    jose.importJWK(jwk, ALG),
  ]);
  return { privateKey, publicKey, jwk, kid: await jose.calculateJwkThumbprint(jwk) } as Key;
}

export function sign(key: Key, header: object, claims: object): Promise<string> {
  return new jose.SignJWT({ iat: now(), jti: crypto.randomUUID(), ...claims })
    .setProtectedHeader({ alg: ALG, kid: key.kid, ...header })
    .sign(key.privateKey);
}

export class Identity {
  readonly clientId: string;
  readonly jwksUri: string;
  readonly inboxUri: string;
  readonly origin: string;
  readonly #name: string;
  readonly #records: Records;
  readonly #given?: jose.JWK;
  #loaded?: { key: Key; dpop: oauth.DPoPHandle };

  constructor(base: URL, name: string, records: Records, key?: jose.JWK) {
    const at = (path: string) => `${base.origin}${base.pathname.replace(/\/+$/, "")}/${path}`;
    this.clientId = at("agent.json");
    this.jwksUri = at("jwks.json");
    this.inboxUri = at("inbox");
    this.origin = base.origin;
    this.#name = name;
    this.#records = records;
    this.#given = key;
  }

  /**
   * Loads the agent's key. The DPoP key never changes, so that a device code can be redeemed again
   * after a lost response.
   */
  async load(): Promise<{ key: Key; dpop: oauth.DPoPHandle }> {
    if (this.#loaded) return this.#loaded;
    const jwk = this.#given ?? (await this.#records.ensure("key", [], await generateJwk()));
    const key = await importKey(jwk);
    return (this.#loaded ??= { key, dpop: oauth.DPoP({}, key) });
  }

  /** The Client ID Metadata Document. */
  metadata(): object {
    return {
      client_id: this.clientId,
      client_name: this.#name,
      jwks_uri: this.jwksUri,
      redirect_uris: [],
      token_endpoint_auth_method: "private_key_jwt",
      grant_types: [JWT_BEARER, DEVICE_CODE, "refresh_token"],
      extensions: {
        "vxpprotocol.org/relationship": { version: "0.1", inbox_uri: this.inboxUri },
        "vxpprotocol.org/proof": { version: "0.1" },
      },
    };
  }

  async jwks(): Promise<object> {
    const { jwk, kid } = (await this.load()).key;
    return { keys: [{ ...jwk, kid, alg: ALG, use: "sig" }] };
  }

  /** RFC 7523 §2.1: names the person to the company, by their pseudonym. */
  async userAssertion(issuer: string, subject: string): Promise<string> {
    const iat = now();
    const claims = { iss: this.clientId, sub: subject, aud: issuer, iat };
    return sign((await this.load()).key, {}, { ...claims, exp: iat + ASSERTION_SECONDS });
  }
}
