// A verdict in little more than the time of its signature.

import type { Verdict } from "./types.ts";

/** `Keys.verify` with all but its last argument. */
type Verify = (signatures?: unknown[]) => string | Promise<string>;

/**
 * The claims are checked while WebCrypto works on the signatures. Unless each of those then holds, that
 * verdict is dropped, and the core judges again in its own order.
 */
export async function judge<Claims>(verify: Verify): Promise<Verdict<Claims>> {
  const signatures: unknown[] = [];
  const provisional = JSON.parse(verify(signatures) as string);
  const results = await Promise.all(signatures).catch(() => [false]);
  return results.every((holds) => holds === true) ? provisional : JSON.parse(await verify());
}
