// What the Rust build would need several awaits for. Each await costs it more than one does here.

import { boundedChunks } from "../shared/body.ts";

export { boundedChunks };

type Failure = "timeout" | "unreachable";

interface Fetched {
  status: number;
  response: Response;
  /** The status counts even if the body never comes. */
  body: Uint8Array[] | Failure | "too_large";
}

/** One fetch, which follows no redirect. `init` is JSON. It never rejects. */
export async function boundedFetch(
  binding: Pick<typeof globalThis, "fetch"> | undefined,
  url: string,
  init: string,
  body: string | undefined,
  maxMillis: number,
  maxBytes: number,
): Promise<Fetched | Failure> {
  // Unlike `AbortSignal.timeout`, this leaves no timer behind to keep an object awake.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), maxMillis);
  const { signal } = deadline;
  const failure = () => (signal.aborted ? "timeout" : "unreachable");
  try {
    const options = { ...JSON.parse(init), body, signal, redirect: "manual" };
    const response = await (binding ?? globalThis).fetch(url, options);
    const chunks = await boundedChunks(response, maxBytes).catch(failure);
    return { status: response.status, response, body: chunks ?? "too_large" };
  } catch {
    return failure();
  } finally {
    clearTimeout(timer);
  }
}
