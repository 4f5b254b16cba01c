// One call of the company's API, and the refusals that it can meet.

import type { Schema } from "./schema.ts";
import * as is from "./schema.ts";

export interface Route {
  /** Generated clients name their methods after it. */
  id: string;
  summary: string;
  description?: string;
  /** Those of the path are added. */
  parameters?: Schema[];
  body?: Schema;
  /** The body of a 200, or of each of `statuses`. */
  answer: Schema;
  statuses?: Record<number, string>;
  /** By status, the `error`s beyond those of every route. */
  refusals?: Record<number, string[]>;
}

/** By method and path, as in `GET /health`. */
export type Routes = Record<string, Route>;

export const error = is.object(
  { error: is.about("A stable code.", is.string), error_description: is.string },
  {
    decision: is.about("With `already_answered`.", is.string),
    receipt: is.about("With `already_answered`, for a question.", is.string),
    reason: is.about("With `quote_unavailable`: your backend's own.", is.string),
    state: is.about("With `not_waiting`.", is.ref("OperationState")),
    observed: is.nullable(is.about("With `read_back_mismatch`.", is.anyObject)),
    operation_id: is.about("With `operation_unsettled`.", is.string),
    checks: is.about("From the health check.", is.ref("Checks")),
  },
);

const header = (description: string, schema: Schema): Schema => ({
  description,
  required: true,
  schema,
});

function response(description: string, schema: Schema, headers?: Schema): Schema {
  const requestId = { $ref: "#/components/headers/RequestId" };
  return {
    description,
    headers: { "X-Request-Id": requestId, ...headers },
    ...is.jsonBody(schema),
  };
}

function refusal(status: string, codes: string[]): Schema {
  const description = codes.map((code) => `\`${code}\``).join(", ");
  const wait = status === "429" ? { "Retry-After": header("Seconds.", is.integer) } : {};
  return { ...response(description, is.ref("Error"), wait), "x-error-codes": codes };
}

export const sharedHeaders = { RequestId: header("The `request_id` in the log.", is.string) };

export const sharedResponses = {
  400: refusal("400", ["invalid_request"]),
  401: refusal("401", ["invalid_api_key"]),
  413: refusal("413", ["payload_too_large"]),
  500: refusal("500", ["server_error"]),
  503: refusal("503", ["temporarily_unavailable"]),
};

export function operation(tag: string, path: string, route: Route): Schema {
  const { id, answer, body, parameters = [], statuses = { 200: "Done." }, refusals = {} } = route;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: is.string,
  }));
  const shared = Object.keys(sharedResponses).filter((status) => body || status !== "413");
  return {
    operationId: id,
    tags: [tag],
    summary: route.summary,
    description: route.description,
    parameters: [...inPath, ...parameters],
    requestBody: body && { required: true, ...is.jsonBody(body) },
    responses: Object.fromEntries([
      ...Object.entries(statuses).map(([status, meaning]) => [status, response(meaning, answer)]),
      ...shared.map((status) => [status, { $ref: `#/components/responses/${status}` }]),
      ...Object.entries(refusals).map(([status, codes]) => [status, refusal(status, codes)]),
    ]),
  };
}
