// The one way out to a company: bounded in time and bytes, and following no redirect.

import { boundedText } from "../shared/body.ts";
import { AgentError, type ErrorBody, malformedResponse, refusal } from "./error.ts";

/** Longer than a company's quote, execution and read-back together, and than a long poll. */
const TIMEOUT_MS = 45_000;
const MAX_BYTES = 2_000_000;

export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = init.signal ? AbortSignal.any([init.signal, timeout]) : timeout;
  let response: Response;
  let text: string | undefined;
  try {
    response = await fetch(url, { ...init, redirect: "manual", signal });
    text = await boundedText(response, MAX_BYTES);
  } catch {
    init.signal?.throwIfAborted();
    const cause = timeout.aborted ? "did not answer in time" : "could not be reached";
    throw new AgentError(502, "company_unreachable", `${new URL(url).origin} ${cause}`);
  }
  if (text === undefined) throw malformedResponse("it is larger than 2 MB");
  return new Response(text || null, response);
}

/** The JSON object of a success. Anything else is thrown. */
export async function bodyOf<Body>(response: Response): Promise<Body> {
  const body = (await response.json().catch(() => null)) as ErrorBody | null;
  const isObject = typeof body === "object" && body !== null && !Array.isArray(body);
  if (response.status >= 400) throw refusal(response.status, isObject ? body : {});
  if (!response.ok) throw malformedResponse("it is a redirect, which is never followed");
  if (!isObject) throw malformedResponse("it is not a JSON object");
  return body as Body;
}
