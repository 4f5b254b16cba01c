// Bodies and fetches that are bounded in bytes and in time, for crates/worker/src/http.rs.

import { boundedChunks } from "../shared/body.ts";

type Failure = "timeout" | "too_large" | "unreachable";

interface Fetch {
  url: string;
  method: string;
  headers: [string, string][];
  body: string | undefined;
  timeoutSeconds: number;
  maxAnswerBytes: number;
}

interface Fetched {
  status: number;
  contentType: string | null;
  retryAfter: string | null;
  /** The body can fail by itself, in which case the status is still known. */
  body: Uint8Array[] | Failure;
}

export async function boundedBody(
  message: Request | Response,
  maxBytes: number,
): Promise<Uint8Array[] | Failure> {
  return (await boundedChunks(message, maxBytes)) ?? "too_large";
}

/** One fetch, which follows no redirect. It rejects with a `Failure`. */
export async function boundedFetch(
  binding: Pick<typeof globalThis, "fetch"> | undefined,
  { url, timeoutSeconds, maxAnswerBytes, ...init }: Fetch,
): Promise<Fetched> {
  // Unlike `AbortSignal.timeout`, this leaves no timer behind to keep an object awake.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);
  const { signal } = deadline;
  const failure = (): Failure => (signal.aborted ? "timeout" : "unreachable");
  try {
    const response = await (binding ?? globalThis).fetch(url, {
      ...init,
      signal,
      redirect: "manual",
    });
    return {
      status: response.status,
      contentType: response.headers.get("content-type"),
      retryAfter: response.headers.get("retry-after"),
      body: await boundedBody(response, maxAnswerBytes).catch(failure),
    };
  } catch {
    throw failure();
  } finally {
    clearTimeout(timer);
  }
}
