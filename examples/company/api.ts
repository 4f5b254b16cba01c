// A company's calls to its edge (docs/company-api.md).

import type { OutboxRecord, Relationship, Target } from "./records.ts";

// Sending waits for the first delivery attempt, and an inbox has 10 seconds.
const TIMEOUT_MS = 30_000;

/** The edge said no. `code` is the API's `error`. */
export class Refusal extends Error {
  readonly code: string;

  constructor(body: { error: string; error_description: string }) {
    super(body.error_description);
    this.code = body.error;
  }
}

export interface NewRequest {
  action: string;
  target: Target;
  summary: string;
  metadata?: Record<string, unknown>;
}

export class CompanyApi {
  readonly #base: string;
  readonly #key: string;

  constructor(base: string, key: string) {
    this.#base = base;
    this.#key = key;
  }

  send(relationshipId: string, idempotencyKey: string, request: NewRequest): Promise<OutboxRecord> {
    return this.#call(["relationships", relationshipId, "requests"], {
      method: "POST",
      headers: { "content-type": "application/json", "idempotency-key": idempotencyKey },
      body: JSON.stringify(request),
    });
  }

  /** Recorded as the person's doing, so call it only for a customer who is signed in. */
  revokeForCustomer(
    customerId: string,
    relationshipId: string,
  ): Promise<{ relationships: Relationship[] }> {
    return this.#call(["customers", customerId, "relationships", relationshipId], {
      method: "DELETE",
    });
  }

  async #call<T>(
    path: string[],
    init: RequestInit & { headers?: Record<string, string> },
  ): Promise<T> {
    const response = await fetch([this.#base, ...path.map(encodeURIComponent)].join("/"), {
      ...init,
      headers: { ...init.headers, authorization: `Bearer ${this.#key}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const body = await response.json();
    if (!response.ok) throw new Refusal(body as ConstructorParameters<typeof Refusal>[0]);
    return body as T;
  }
}
