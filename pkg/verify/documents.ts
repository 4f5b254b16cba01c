// Fetches the documents that the core asks for, and nothing else.

import { boundedText } from "../shared/body.ts";

export const TIMEOUT_MS = 10_000;
const MAX_BYTES = 256 * 1024;

/** The company's keys could not be had, so the message is neither valid nor invalid. */
export class KeysUnavailableError extends Error {
  override readonly name = "KeysUnavailableError";
  readonly code = "keys_unavailable";
  readonly reason: "timeout" | "unreachable" | "status" | "too_large" | "not_anchored";

  constructor(reason: KeysUnavailableError["reason"], detail: string, options?: ErrorOptions) {
    super(`The company's keys are unavailable: ${detail}`, options);
    this.reason = reason;
  }
}

async function fetchDocument(url: string, signal: AbortSignal): Promise<string> {
  try {
    // An HTTP cache would hide a new key from the very fetch that looks for it.
    const init = { cache: "no-store", redirect: "manual", signal } as const;
    const response = await fetch(url, { ...init, headers: { accept: "application/json" } });
    if (response.status !== 200) {
      await response.body?.cancel();
      // Browsers show a redirect as status 0.
      throw new KeysUnavailableError(
        "status",
        `${url} answered ${response.status || "a redirect"}`,
      );
    }
    const text = await boundedText(response, MAX_BYTES);
    if (text !== undefined) return text;
    throw new KeysUnavailableError("too_large", `${url} is larger than 256 KB`);
  } catch (cause) {
    if (cause instanceof KeysUnavailableError) throw cause;
    throw signal.aborted
      ? new KeysUnavailableError("timeout", `${url} did not answer in time`, { cause })
      : new KeysUnavailableError("unreachable", `${url} could not be fetched`, { cause });
  }
}

/** Fetches until `next` asks for no more, and gives the documents as the text of a material. */
export async function gather(
  next: (material: string) => string | undefined | Promise<string | undefined>,
): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const docs: Record<string, string> = {};
  for (;;) {
    const material = JSON.stringify({ docs });
    const url = await next(material);
    if (url === undefined) return material;
    docs[url] = await fetchDocument(url, signal);
  }
}
