// A typed client for the company's API. Each method is one call.

import type { ConsentView, Overview } from "../consent/types.ts";
import type * as api from "../generated/api.ts";
import { type JsonObject, parseExactly, stringifyExactly } from "../shared/json.ts";
import { idempotencyHeaders } from "./idempotency-key.ts";

/** Longer than a quote and a delivery attempt together. */
const TIMEOUT_MS = 30_000;

export interface ClientOptions {
  issuer: string;
  apiKey: string;
  /** For a service binding: `(url, init) => env.VXP.fetch(url, init)`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface SendOptions {
  /**
   * Derive it from the cause, such as an order's fraud check, so that calling again is safe.
   * It is 1 to 255 characters of any script, with no white space at either end.
   */
  idempotencyKey: string;
  /** By default, the newest relationship in force of the target's customer that has the action. */
  relationshipId?: string;
  /** Answers before the first delivery attempt. */
  respondAsync?: boolean;
}

/** With `whole_agent`, one card is one agent, and a stop ends all that it holds of that kind. */
export type ExtentOptions = { whole_agent?: boolean };

export type PageOptions = { limit?: number; cursor?: string };

interface CallOptions {
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  body?: object;
}

/** The edge refused a call. A network failure is the error that `fetch` throws. */
export class CompanyApiError extends Error {
  override readonly name = "CompanyApiError";
  readonly status: number;
  /** The body's `error`, or `http_` and the status if the answer was not the edge's. */
  readonly code: string;
  /** How many seconds to wait before trying again. */
  readonly retryAfter: number | undefined;
  /** The `request_id` of this call in the edge's log. */
  readonly requestId: string | undefined;
  readonly body: JsonObject;

  constructor(response: Response, body: JsonObject) {
    const code = String(body.error ?? `http_${response.status}`);
    super(
      `${code}: ${body.error_description ?? `${response.url} did not answer as the edge does`}`,
    );
    this.status = response.status;
    this.code = code;
    this.retryAfter = Number(response.headers.get("retry-after")) || undefined;
    this.requestId = response.headers.get("x-request-id") ?? undefined;
    this.body = body;
  }
}

const notAnIdentifier = (value: unknown) =>
  new TypeError(`${JSON.stringify(value)} is not an identifier`);

/** Refuses a lone surrogate, which has no UTF-8 form and so cannot go in a URL. */
function whole(value: string): string {
  if (!value.isWellFormed()) throw notAnIdentifier(value);
  return value;
}

function segment(value: string): string {
  // A URL parser drops empty and dot segments, so the call would reach another route.
  if (typeof value !== "string" || /^\.{0,2}$/.test(value)) throw notAnIdentifier(value);
  return encodeURIComponent(whole(value));
}

export class CompanyClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    if (!URL.canParse(options.issuer)) throw new TypeError("issuer must be the edge's URL");
    if (!options.apiKey) throw new TypeError("apiKey must be one of VXP_API_KEYS");
    this.#options = { ...options, issuer: options.issuer.trim().replace(/\/+$/, "") };
  }

  async #call<T>(method: string, path: string[], options: CallOptions = {}): Promise<T> {
    const { issuer, apiKey, fetch: send = fetch } = this.#options;
    const url = new URL(`${issuer}/company/v1/${path.map(segment).join("/")}`);
    for (const [name, value] of Object.entries(options.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, whole(String(value)));
    }
    const response = await send(url.href, {
      method,
      headers: {
        authorization: `Bearer ${apiKey}`,
        "content-type": "application/json",
        ...options.headers,
      },
      body: options.body && stringifyExactly(options.body),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const body = await response
      .text()
      .then(parseExactly)
      .catch(() => null);
    if (!response.ok || !body) throw new CompanyApiError(response, (body ?? {}) as JsonObject);
    return body as T;
  }

  /** Sends a question, a notice or a proposal. */
  async send(request: api.NewRequest, options: SendOptions): Promise<api.OutboxRecord> {
    const { idempotencyKey, relationshipId, respondAsync } = options;
    const through =
      relationshipId === undefined
        ? ["customers", request.target.customer_id]
        : ["relationships", relationshipId];
    const headers = {
      ...idempotencyHeaders(String(idempotencyKey ?? "")),
      ...(respondAsync && { prefer: "respond-async" }),
    };
    return this.#call("POST", [...through, "requests"], { headers, body: request });
  }

  outboxRecord(outboxId: string): Promise<api.OutboxRecord> {
    return this.#call("GET", ["outbox", outboxId]);
  }

  outbox(relationshipId: string, query?: PageOptions): Promise<api.OutboxPage> {
    return this.#call("GET", ["relationships", relationshipId, "outbox"], { query });
  }

  cancel(outboxId: string): Promise<api.OutboxRecord> {
    return this.#call("POST", ["outbox", outboxId, "cancel"]);
  }

  relationship(relationshipId: string): Promise<api.Relationship> {
    return this.#call("GET", ["relationships", relationshipId]);
  }

  relationships(customerId: string, query?: PageOptions): Promise<api.RelationshipPage> {
    return this.#call("GET", ["customers", customerId, "relationships"], { query });
  }

  revoke(relationshipId: string): Promise<api.Relationship> {
    return this.#call("DELETE", ["relationships", relationshipId]);
  }

  revokeAll(customerId: string): Promise<api.RelationshipPage> {
    return this.#call("DELETE", ["customers", customerId, "relationships"]);
  }

  /** Revokes a relationship, and records that the person did it. */
  revokeForPerson(
    customerId: string,
    relationshipId: string,
    query?: ExtentOptions,
  ): Promise<api.RevokedRelationships> {
    const path = ["customers", customerId, "relationships", relationshipId];
    return this.#call("DELETE", path, { query });
  }

  revokeDelegation(delegationId: string): Promise<api.RevokedDelegation> {
    return this.#call("DELETE", ["delegations", delegationId]);
  }

  /** Revokes a delegation, and records that the person did it. */
  revokeDelegationForPerson(
    customerId: string,
    delegationId: string,
    query?: ExtentOptions,
  ): Promise<api.RevokedDelegation> {
    return this.#call("DELETE", ["customers", customerId, "delegations", delegationId], { query });
  }

  /** The view that `<vxp-relationships>` renders. */
  overview(customerId: string, locale?: string, extent?: ExtentOptions): Promise<Overview> {
    return this.#call("GET", ["customers", customerId, "overview"], {
      query: { locale, ...extent },
    });
  }

  consentView(userCode: string, customerId: string, locale?: string): Promise<ConsentView> {
    return this.#call("GET", ["consents", userCode], {
      query: { customer_id: customerId, locale },
    });
  }

  decide(userCode: string, body: api.NewDecision): Promise<api.Decision> {
    return this.#call("POST", ["consents", userCode, "decision"], { body });
  }

  consents(customerId: string, query?: PageOptions): Promise<api.ConsentPage> {
    return this.#call("GET", ["customers", customerId, "consents"], { query });
  }

  operation(operationId: string): Promise<api.Operation> {
    return this.#call("GET", ["operations", operationId]);
  }

  /** Lists a customer's operations that have not ended. */
  operations(customerId: string, query?: PageOptions): Promise<api.OperationPage> {
    return this.#call("GET", ["customers", customerId, "operations"], { query });
  }

  proof(operationId: string): Promise<api.ProofPackage> {
    return this.#call("GET", ["operations", operationId, "proof"]);
  }

  review(operationId: string, body: api.Review): Promise<api.Operation> {
    return this.#call("POST", ["operations", operationId, "review"], { body });
  }

  settle(operationId: string, outcome: api.Settlement["outcome"]): Promise<api.Operation> {
    return this.#call("POST", ["operations", operationId, "settle"], { body: { outcome } });
  }

  /** Tries storage, the signing keys and your backend. A failure throws, with `body.checks`. */
  health(): Promise<api.Health> {
    return this.#call("GET", ["health"]);
  }

  /** Says that a change is meant. Accepting a sealing key gives up all data stored under the last. */
  acceptChange(changed: api.Acceptance["changed"]): Promise<api.AcceptedChange> {
    return this.#call("POST", ["health", "accept"], { body: { changed } });
  }

  /** Lists a customer's events that your backend has not accepted. */
  events(customerId: string, query?: PageOptions): Promise<api.EventPage> {
    return this.#call("GET", ["customers", customerId, "events"], { query });
  }

  event(eventId: string): Promise<api.UndeliveredEvent> {
    return this.#call("GET", ["events", eventId]);
  }

  replayEvent(eventId: string): Promise<api.Replayed> {
    return this.#call("POST", ["events", eventId, "replay"]);
  }

  replayEvents(customerId: string): Promise<api.Replayed> {
    return this.#call("POST", ["customers", customerId, "events", "replay"]);
  }

  exportCustomer(customerId: string, query?: PageOptions): Promise<api.ExportPage> {
    return this.#call("GET", ["customers", customerId, "export"], { query });
  }

  /** Revokes and deletes everything, for good. It answers the same if nothing was held. */
  eraseCustomer(customerId: string): Promise<api.Erased> {
    return this.#call("DELETE", ["customers", customerId]);
  }
}

export function createCompanyClient(options: ClientOptions): CompanyClient {
  return new CompanyClient(options);
}
