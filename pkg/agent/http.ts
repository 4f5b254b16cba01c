// The one way out to a company: bounded in time and bytes, and following no redirect.

import { boundedText } from "../shared/body.ts";
import { AgentError, type ErrorBody, malformedResponse, refusal } from "./error.ts";
import { DAY } from "./time.ts";

/** Longer than a company's quote, execution and read-back together, and than a long poll. */
const TIMEOUT_MS = 45_000;
const MAX_BYTES = 2_000_000;
const MAX_RETRY_AFTER_SECONDS = 30 * DAY;
const MAX_SKEW_SECONDS = 30;
/** The refusals of a JWT that the agent has dated. */
const TIMED_CREDENTIALS = ["invalid_client", "invalid_dpop_proof", "invalid_session"];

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

/** The header is seconds or a date (RFC 9110 §10.2.3). */
function retryAfterOf({ headers }: Response): number | undefined {
  const header = headers.get("retry-after")?.trim() ?? "";
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds > 0 ? Math.min(Math.ceil(seconds), MAX_RETRY_AFTER_SECONDS) : undefined;
}

/** The company's refusal. Where a wrong clock can be the cause, and the clocks differ, it says so. */
export function refusalIn(response: Response, body: ErrorBody): AgentError {
  const { retry_after: _, ...members } = body;
  const retry_after = retryAfterOf(response);
  const error = refusal(response.status, retry_after ? { ...members, retry_after } : members);
  const skew = Math.round((Date.now() - Date.parse(response.headers.get("date") ?? "")) / 1000);
  if (!TIMED_CREDENTIALS.includes(error.code) || !(Math.abs(skew) > MAX_SKEW_SECONDS)) return error;
  const side = skew < 0 ? "behind" : "ahead of";
  const cause = `the agent's clock is about ${Math.abs(skew)} seconds ${side} the company's`;
  const named = { ...error.body, clock_skew: skew };
  return new AgentError(error.status, error.code, `${error.message}; ${cause}`, named);
}

/** The JSON object of a success. Anything else is thrown. */
export async function bodyOf<Body>(response: Response): Promise<Body> {
  const body = (await response.json().catch(() => null)) as ErrorBody | null;
  const isObject = typeof body === "object" && body !== null && !Array.isArray(body);
  if (response.status >= 400) throw refusalIn(response, isObject ? body : {});
  if (!response.ok) throw malformedResponse("it is a redirect, which is never followed");
  if (!isObject) throw malformedResponse("it is not a JSON object");
  return body as Body;
}
