// Checks real traffic against the package's OpenAPI document. A member that the document does not
// name is a fault here, though the document itself leaves room for later ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

export const documentText = readFileSync(
  new URL(import.meta.resolve("vxp-relationship/openapi.json")),
  "utf8",
);

const document = JSON.parse(documentText, (name, value) => {
  if (name === "$ref") return value.split("/").at(-1);
  return value?.properties ? { additionalProperties: false, ...value } : value;
});
const { components } = document;

const ajv = addFormats(new Ajv({ allErrors: true, allowUnionTypes: true }));
for (const [name, schema] of Object.entries(components.schemas)) ajv.addSchema(schema, name);

function check(schema, value, what) {
  if (ajv.validate(schema, value)) return;
  const faults = ajv.errors.map(
    (it) => `${it.instancePath} ${it.message} ${JSON.stringify(it.params)}`,
  );
  assert.fail(`${what}: ${faults.join("; ")} in ${JSON.stringify(value)}`);
}

const bodyOf = (described) => Object.values(described.content)[0].schema;

function checkText({ schema, required }, text, what) {
  if (text === null) return assert.ok(!required, `${what} is missing`);
  check(schema, ["integer", "boolean"].includes(schema.type) ? JSON.parse(text) : text, what);
}

export const operations = Object.entries(document.paths).flatMap(([path, item]) =>
  Object.entries(item).map(([method, operation]) => ({
    ...operation,
    method: method.toUpperCase(),
    path,
    pattern: new RegExp(`/company/v1${path.replaceAll(/\{\w+\}/g, "[^/]+")}$`),
  })),
);

export const postTypes = Object.keys(document.webhooks);

function checkRequest({ operationId, parameters, requestBody }, { url, headers, body }) {
  const sent = { query: new URL(url).searchParams, header: new Headers(headers) };
  for (const parameter of parameters.filter((it) => it.in !== "path")) {
    checkText(parameter, sent[parameter.in].get(parameter.name), parameter.name);
  }
  const names = parameters.map(({ name }) => name);
  for (const name of sent.query.keys()) assert.ok(names.includes(name), `${operationId}: ${name}`);
  if (requestBody) check(bodyOf(requestBody), body, `the body of ${operationId}`);
}

/** Checks an answer, and the request too if the edge took it. Gives the `operationId`. */
export function checkCall(request, { status, headers, body }) {
  const { pathname } = new URL(request.url);
  const operation = operations.find(
    (it) => it.method === request.method && it.pattern.test(pathname),
  );
  assert.ok(operation, `${request.method} ${pathname} is not in the document`);
  if (status < 300) checkRequest(operation, request);

  const what = `the ${status} of ${operation.operationId}`;
  const listed = operation.responses[status];
  assert.ok(listed, `${what} is not in the document: ${JSON.stringify(body)}`);
  const response = components.responses[listed.$ref] ?? listed;
  check(bodyOf(response), body, what);
  if (status >= 400)
    assert.ok(response["x-error-codes"].includes(body.error), `${what}: ${body.error}`);
  for (const [name, header] of Object.entries(response.headers)) {
    checkText(components.headers[header.$ref] ?? header, headers.get(name), `${name} in ${what}`);
  }
  return operation.operationId;
}

/** Checks a post that the backend received. */
export function checkPost({ type, url, headers, text }) {
  assert.ok(postTypes.includes(type), `${type} is not in the document`);
  checkRequest(document.webhooks[type].post, { url, headers, body: JSON.parse(text) });
}

/** Checks what a backend answers to a call. */
export function checkAnswer(type, answer) {
  check(bodyOf(document.webhooks[type].post.responses[200]), answer, `the answer to ${type}`);
}
