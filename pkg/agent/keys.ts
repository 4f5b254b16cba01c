// The agent's own keys: which one signs, which are published, and their rotation.

import * as jose from "jose";
import type { CryptoKeyPair } from "oauth4webapi";
import { BoundedCache } from "../shared/bounded-cache.ts";
import type { SigningKey } from "./kinds.ts";
import type { Records } from "./records.ts";
import { DAY, MINUTE, now } from "./time.ts";

export const ALG = "ES256";
/** How long a process goes on with the keys that it has read. */
const REREAD_SECONDS = MINUTE;
/** A new key is published this long before it signs, so that companies' caches have it. */
const NOTICE_SECONDS = 10 * MINUTE;
/** A key is published this long after its successor began to sign. */
const OVERLAP_SECONDS = DAY;

export interface Key extends CryptoKeyPair {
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

const stillPublished = (ring: SigningKey[]) =>
  ring.filter((_, index) => now() < (ring[index + 1]?.from ?? Infinity) + OVERLAP_SECONDS);

export class Keyring {
  readonly #records: Records;
  readonly #given: jose.JWK[];
  readonly #imported = new BoundedCache<{ key?: Key }>();
  #read?: { ring: SigningKey[]; at: number };

  /** Of `given`, the first signs. If there are none, the keys are in storage. */
  constructor(records: Records, given: jose.JWK[]) {
    this.#records = records;
    this.#given = given;
  }

  async signing(): Promise<Key> {
    if (this.#given[0]) return this.#import(this.#given[0]);
    const ring = await this.#ring();
    return this.#import((ring.findLast(({ from }) => from <= now()) ?? ring[0]!).jwk);
  }

  async published(): Promise<Key[]> {
    if (this.#given[0]) return Promise.all(this.#given.map((jwk) => this.#import(jwk)));
    return Promise.all(stillPublished(await this.#ring()).map(({ jwk }) => this.#import(jwk)));
  }

  /** The agent's oldest key, to which version 0.1 bound its tokens. */
  async first(): Promise<jose.JWK> {
    const kept = this.#given.at(-1) ?? (await this.#records.get("key", []));
    return kept ?? this.#records.ensure("key", [], await generateJwk());
  }

  /** Adds a key. With `immediately`, it signs at once and the others are withdrawn. */
  async rotate(immediately: boolean): Promise<void> {
    if (this.#given[0]) throw new TypeError("to rotate a given key, pass key: [newKey, oldKey]");
    const [first, jwk] = [await this.first(), await generateJwk()];
    await this.#records.transact(async (tx) => {
      const ring = stillPublished((await tx.get("keys", [])) ?? [{ jwk: first, from: 0 }]);
      const next = immediately
        ? [{ jwk, from: 0 }]
        : [...ring, { jwk, from: now() + NOTICE_SECONDS }];
      await tx.put("keys", [], next);
    });
    this.#read = undefined;
  }

  async #ring(): Promise<SigningKey[]> {
    if (this.#read && now() < this.#read.at + REREAD_SECONDS) return this.#read.ring;
    const ring = (await this.#records.get("keys", [])) ?? [{ jwk: await this.first(), from: 0 }];
    this.#read = { ring, at: now() };
    return ring;
  }

  async #import(jwk: jose.JWK): Promise<Key> {
    return (this.#imported.get(String(jwk.x), () => ({})).key ??= await importKey(jwk));
  }
}
