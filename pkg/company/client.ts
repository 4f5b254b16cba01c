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
  /** The member of staff on whose behalf the calls are made, for the audit trail. */
  actor?: string;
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

/** Times are RFC 3339. `since` is inside the span, and `until` is not. */
export type SpanOptions = { since?: string; until?: string };
export type ListOptions = PageOptions & SpanOptions;

export type OutboxFilters = {
  client_id?: string;
  action?: string;
  target_id?: string;
  delivery?: api.OutboxRecord["delivery"];
  question_state?: api.Question["state"];
  batch_id?: string;
};
export type RelationshipFilters = {
  client_id?: string;
  action?: string;
  state?: api.Relationship["state"];
  expires_before?: string;
};
export type OperationFilters = {
  client_id?: string;
  state?: api.OperationState;
  waiting_for?: NonNullable<api.Operation["waiting_for"]>;
};
export type EventFilters = { state?: api.UndeliveredEvent["state"] };
export type AuditFilters = { actor?: string; action?: api.AuditAction };

/** The options of a list across customers. */
export type Across<Filters> = ListOptions & Filters & { customer_id?: string };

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

async function readJson(response: Response): Promise<unknown> {
  const body = await response
    .text()
    .then(parseExactly)
    .catch(() => null);
  if (!response.ok || !body) throw new CompanyApiError(response, (body ?? {}) as JsonObject);
  return body;
}

export class CompanyClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    if (!URL.canParse(options.issuer)) throw new TypeError("issuer must be the edge's URL");
    if (!options.apiKey)
      throw new TypeError("apiKey must be one of VXP_API_KEYS, or a key made with them");
    this.#options = { ...options, issuer: options.issuer.trim().replace(/\/+$/, "") };
  }

  get issuer(): string {
    return this.#options.issuer;
  }

  /** A client whose calls the audit trail records under this name, beside the key. */
  as(actor: string): CompanyClient {
    return new CompanyClient({ ...this.#options, actor });
  }

  #fetch(method: string, path: string[], options: CallOptions = {}): Promise<Response> {
    const { issuer, apiKey, actor, fetch: send = fetch } = this.#options;
    const url = new URL(`${issuer}/company/v1/${path.map(segment).join("/")}`);
    for (const [name, value] of Object.entries(options.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, whole(String(value)));
    }
    return send(url.href, {
      method,
      headers: {
        authorization: `Bearer ${apiKey}`,
        "content-type": "application/json",
        ...(actor && { "vxp-actor": encodeURIComponent(actor.toWellFormed()) }),
        ...options.headers,
      },
      body: options.body && stringifyExactly(options.body),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  }

  async #call<T>(method: string, path: string[], options?: CallOptions): Promise<T> {
    return (await readJson(await this.#fetch(method, path, options))) as T;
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

  sendThrough(
    relationshipId: string,
    request: api.NewRequest,
    options: SendOptions,
  ): Promise<api.OutboxRecord> {
    return this.send(request, { ...options, relationshipId });
  }

  outboxRecord(outboxId: string): Promise<api.OutboxRecord> {
    return this.#call("GET", ["outbox", outboxId]);
  }

  outbox(relationshipId: string, query?: ListOptions & OutboxFilters): Promise<api.OutboxPage> {
    return this.#call("GET", ["relationships", relationshipId, "outbox"], { query });
  }

  cancel(outboxId: string): Promise<api.OutboxRecord> {
    return this.#call("POST", ["outbox", outboxId, "cancel"]);
  }

  relationship(relationshipId: string): Promise<api.Relationship> {
    return this.#call("GET", ["relationships", relationshipId]);
  }

  relationships(
    customerId: string,
    query?: ListOptions & RelationshipFilters,
  ): Promise<api.RelationshipPage> {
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

  consentView(
    userCode: string,
    customerId: string,
    locale?: string,
    options?: { account_name?: string },
  ): Promise<ConsentView & { client_id: string }> {
    return this.#call("GET", ["consents", userCode], {
      query: { customer_id: customerId, locale, account_name: options?.account_name },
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
  operations(
    customerId: string,
    query?: ListOptions & OperationFilters,
  ): Promise<api.OperationPage> {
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
  events(customerId: string, query?: ListOptions & EventFilters): Promise<api.EventPage> {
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

  /** Makes one more attempt with the same message. It charges nothing. */
  retry(outboxId: string): Promise<api.OutboxRecord> {
    return this.#call("POST", ["outbox", outboxId, "retry"]);
  }

  listOutbox(query?: Across<OutboxFilters>): Promise<api.ListedRequestPage> {
    return this.#call("GET", ["outbox"], { query });
  }

  listRelationships(query?: Across<RelationshipFilters>): Promise<api.ListedRelationshipPage> {
    return this.#call("GET", ["relationships"], { query });
  }

  listOperations(query?: Across<OperationFilters>): Promise<api.ListedOperationPage> {
    return this.#call("GET", ["operations"], { query });
  }

  listEvents(query?: Across<EventFilters>): Promise<api.ListedEventPage> {
    return this.#call("GET", ["events"], { query });
  }

  /** Sends one page of `listEvents` again. */
  replayListedEvents(query?: Across<EventFilters>): Promise<api.ReplayedPage> {
    return this.#call("POST", ["events", "replay"], { query });
  }

  audit(query?: Across<AuditFilters>): Promise<api.AuditPage> {
    return this.#call("GET", ["audit"], { query });
  }

  stats(query?: SpanOptions & { by?: "day" | "action" | "client_id" }): Promise<api.Stats> {
    return this.#call("GET", ["stats"], { query });
  }

  /** The backlog, in Prometheus's text format. */
  async metrics(): Promise<string> {
    const response = await this.#fetch("GET", ["metrics"]);
    if (!response.ok) await readJson(response);
    return response.text();
  }

  async createBatch(body: api.NewBatch, options: { idempotencyKey: string }): Promise<api.Batch> {
    const headers = idempotencyHeaders(String(options.idempotencyKey ?? ""));
    return this.#call("POST", ["batches"], { headers, body });
  }

  /** Names every malformed request. It stores nothing. */
  checkBatch(body: api.NewBatch): Promise<api.BatchFaults> {
    return this.#call("POST", ["batches", "check"], { body });
  }

  batches(query?: ListOptions): Promise<api.BatchPage> {
    return this.#call("GET", ["batches"], { query });
  }

  batch(batchId: string): Promise<api.Batch> {
    return this.#call("GET", ["batches", batchId]);
  }

  batchItems(batchId: string, query?: PageOptions): Promise<api.BatchItemPage> {
    return this.#call("GET", ["batches", batchId, "items"], { query });
  }

  cancelBatch(batchId: string): Promise<api.Batch> {
    return this.#call("POST", ["batches", batchId, "cancel"]);
  }

  agents(query?: ListOptions & { status?: api.AgentStatus }): Promise<api.AgentPage> {
    return this.#call("GET", ["agents"], { query });
  }

  setAgentStatus(clientId: string, body: api.NewStatus): Promise<api.Agent> {
    return this.#call("PUT", ["agents", clientId], { body });
  }

  createKey(body: api.NewKey): Promise<api.CreatedKey> {
    return this.#call("POST", ["keys"], { body });
  }

  keys(query?: ListOptions): Promise<api.KeyPage> {
    return this.#call("GET", ["keys"], { query });
  }

  revokeKey(keyId: string): Promise<api.Key> {
    return this.#call("DELETE", ["keys", keyId]);
  }

  pause(): Promise<api.Pause> {
    return this.#call("GET", ["pause"]);
  }

  setPause(paused: boolean): Promise<api.Pause> {
    return this.#call("PUT", ["pause"], { body: { paused } });
  }

  /** Asks your backend whose phone or email this is. */
  findCustomers(contact: string): Promise<api.CustomerIds> {
    return this.#call("POST", ["customers", "find"], { body: { contact } });
  }

  reindex(customerId: string): Promise<api.Reindexed> {
    return this.#call("POST", ["customers", customerId, "reindex"]);
  }

  configuration(): Promise<api.Configuration> {
    return this.#call("GET", ["configuration"]);
  }
}

export function createCompanyClient(options: ClientOptions): CompanyClient {
  return new CompanyClient(options);
}
