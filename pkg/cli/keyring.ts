// The keys of one purpose, and what rotating and retiring do to them. The first is the one in use.

import { createHash, type JsonWebKey } from "node:crypto";
import { core } from "./core.ts";
import { backendSecret, listed, randomSecret, signingKey, type Secrets } from "./secrets.ts";

export interface Key {
  id: string;
  state: "current" | "staged" | "earlier";
}

export interface Keyring {
  variable: keyof Secrets;
  /** Whether others verify with these keys. If so, retiring one invalidates what it signed. */
  isPublished: boolean;
  keys(value: string): Key[];
  rotated(value: string, stage: boolean): string;
  without(value: string, ids: string[]): string;
}

const jwksOf = (value: string): JsonWebKey[] => JSON.parse(value).keys;
const kidOf = (jwk: JsonWebKey) => core().keyId(jwk) ?? "";
const publicPart = ({ kty, crv, x, y }: JsonWebKey) => ({ kty, crv, x, y });
const keySet = (keys: JsonWebKey[]) => JSON.stringify({ keys });

/**
 * A staged key is published before it signs. It has an explicit mark, because in a hand-made set an old
 * key may have a private part too.
 */
const isStaged = (jwk: JsonWebKey) => jwk.staged === true;

function signing(variable: keyof Secrets): Keyring {
  return {
    variable,
    isPublished: true,
    keys: (value) =>
      jwksOf(value).map((jwk, index) => ({
        id: kidOf(jwk),
        state: index === 0 ? "current" : isStaged(jwk) ? "staged" : "earlier",
      })),
    rotated(value, stage) {
      const jwks = jwksOf(value);
      const { staged: _, ...next } = jwks.find(isStaged) ?? signingKey();
      const others = jwks.filter((jwk) => !isStaged(jwk));
      return keySet(
        stage ? [...others, { ...next, staged: true }] : [next, ...others.map(publicPart)],
      );
    },
    without: (value, ids) => keySet(jwksOf(value).filter((jwk) => !ids.includes(kidOf(jwk)))),
  };
}

const fingerprint = (secret: string) =>
  createHash("sha256").update(secret).digest("hex").slice(0, 12);

function shared(variable: keyof Secrets, generate: () => string): Keyring {
  return {
    variable,
    isPublished: false,
    keys: (value) =>
      listed(value).map((secret, index) => ({
        id: fingerprint(secret),
        state: index === 0 ? "current" : "earlier",
      })),
    rotated: (value) => [generate(), ...listed(value)].join(","),
    without: (value, ids) =>
      listed(value)
        .filter((secret) => !ids.includes(fingerprint(secret)))
        .join(","),
  };
}

export const KEYRINGS = new Map([
  ["relationship", signing("VXP_RELATIONSHIP_KEYS")],
  ["proof", signing("VXP_PROOF_KEYS")],
  ["operator", signing("VXP_OPERATOR_KEYS")],
  ["api", shared("VXP_API_KEYS", randomSecret)],
  ["backend", shared("VXP_BACKEND_SECRETS", backendSecret)],
]);
