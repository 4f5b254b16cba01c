import { setTimeout as sleep } from "node:timers/promises";

/**
 * Calls `check` until it gives something truthy, and gives that. A throw counts as "not yet", and
 * the last one is reported if time runs out.
 */
export async function eventually(check, { timeout = 60_000 } = {}) {
  const deadline = performance.now() + timeout;
  let cause;
  while (performance.now() < deadline) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(50);
  }
  throw new Error(`Never became true: ${check}`, { cause });
}
