// An element's calls to the company's own server.

const TIMEOUT_MS = 30_000;

export class ConsentError extends Error {
  override readonly name = "ConsentError";
  /** `network`, `invalid_view`, the server's `error`, or `http_` and its status. */
  readonly code: string;

  constructor(code: string, cause: unknown) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
    this.code = code;
  }
}

export function getJson(url: URL): Promise<Response> {
  return fetch(url, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
}

export function postJson(url: URL, body: unknown): Promise<Response> {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    // A login page at the end of a redirect would answer 200, and pass for an acknowledgement.
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

/** The body of a 2xx. Anything else throws a `ConsentError`. */
export async function accepted(sent: Promise<Response>): Promise<string> {
  const lost = (cause: unknown) => Promise.reject(new ConsentError("network", cause));
  const response = await sent.catch(lost);
  if (response.ok) return response.text().catch(lost);
  const refusal = await response.json().catch(() => null);
  throw new ConsentError(
    refusal?.error ?? `http_${response.status}`,
    refusal?.error_description ?? `The server answered ${response.status}`,
  );
}
