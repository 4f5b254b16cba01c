// From a caller's options to the keys of the company that they name.

import { BoundedCache } from "../shared/bounded-cache.ts";
import { Keys } from "../wasm/web.js";
import { PublishedKeys } from "./cache.ts";
import { gather, KeysUnavailableError } from "./documents.ts";
import type { Company } from "./types.ts";

const supplied = new BoundedCache<Keys>();
const published = new BoundedCache<PublishedKeys<Keys>>();

export function discovered({ issuer, domain }: Company, material: string, saved: boolean): Keys {
  try {
    return Keys.discovered(issuer, domain, material, saved);
  } catch (error) {
    if (error instanceof TypeError) throw error;
    throw new KeysUnavailableError("not_anchored", (error as Error).message);
  }
}

/** The keys in `jwks` or `material`, if the caller gave either. */
export function suppliedKeys(company: Company): Keys | undefined {
  const { issuer, domain, jwks, material } = company;
  if (jwks === undefined && material === undefined) return undefined;
  if (jwks !== undefined && material !== undefined) {
    throw new TypeError("give jwks or material, not both");
  }
  const source = jwks === undefined ? material : jwks;
  // Cache by content, so that a key which the caller removes from its object is no longer trusted.
  const text = typeof source === "string" ? source.trim() : JSON.stringify(source);
  return supplied.get(JSON.stringify([issuer, domain, jwks === undefined]) + text, () =>
    jwks === undefined ? discovered(company, text, true) : Keys.given(issuer, domain, text),
  );
}

export function publishedKeys(company: Company): PublishedKeys<Keys> {
  const { issuer, domain } = company;
  const fetchKeys = async () => {
    const material = await gather((soFar) => Keys.nextDocument(issuer, domain, soFar));
    return discovered(company, material, false);
  };
  return published.get(JSON.stringify([issuer, domain]), () => new PublishedKeys(fetchKeys));
}
