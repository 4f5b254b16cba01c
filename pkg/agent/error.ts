/** An error body: the company's, or one of the core's rules. */
export interface ErrorBody {
  error?: unknown;
  error_description?: unknown;
  [member: string]: unknown;
}

/** Something was refused, by this agent or by the company. Branch on `code`. */
export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly code: string;
  /** The company's HTTP status, or the one that fits. */
  readonly status: number;
  /** The refusal's whole body, with members such as `decision`, `options` or `reason`. */
  readonly body: ErrorBody;
  /** How many seconds to wait before trying again, if that was said. */
  readonly retryAfter: number | undefined;

  constructor(status: number, code: string, description: string, body: ErrorBody = {}) {
    super(description);
    this.status = status;
    this.code = code;
    this.body = { ...body, error: code, error_description: description };
    this.retryAfter = Number.isFinite(body.retry_after) ? Number(body.retry_after) : undefined;
  }
}

export function refusal(status: number, body: ErrorBody): AgentError {
  const code = typeof body.error === "string" ? body.error : "company_error";
  const { error_description: description } = body;
  const text = typeof description === "string" ? description : `${code} (${status})`;
  return new AgentError(status, code, text, body);
}

export const malformedResponse = (cause: string) =>
  new AgentError(502, "malformed_response", `the company's answer: ${cause}`);

/** For `catch`: gives a refusal as a value, and lets anything else pass. */
export function asRefusal(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  throw error;
}

/** Whether trying again later may get another answer. */
export const isPassing = ({ status, body }: AgentError) =>
  status === 429 || status >= 500 || body.clock_skew !== undefined;
