// Writes the manual's reference of the company's API from the OpenAPI document.

import type { JSONSchema } from "json-schema-to-typescript";

interface Body {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema: JSONSchema }>;
  "x-error-codes"?: string[];
}

interface Operation {
  operationId: string;
  tags: string[];
  summary: string;
  description?: string;
  parameters?: {
    name: string;
    in: string;
    required?: boolean;
    description?: string;
    schema: JSONSchema;
  }[];
  requestBody?: Body;
  responses: Record<string, Body>;
  "x-scopes"?: string[];
}

export interface ApiDocument {
  tags: { name: string; description: string }[];
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, { post: Operation }>;
  components: { schemas: Record<string, JSONSchema> };
}

const INTRODUCTION = `# Reference of the company's API

<!-- \`npm run build\` generates this page from the Rust types. Edit those. -->

This page lists every call, every post to your backend, and every type. [Using the API](api.md) explains what they have in
common. Paths are under \`{issuer}/company/v1\`, and each call names its method in the typed client.`;

const code = (value: unknown) => `\`${value}\``;
const oneLine = (text = "") => text.replaceAll("\n", " ");
const sentence = (text: string) => (/[.:]$/.test(text) ? text : `${text}.`);

function typeOf(schema: JSONSchema): string {
  const { $ref, oneOf, items, enum: values, type = "any JSON", format } = schema;
  const name = $ref?.split("/").at(-1);
  if (name) return `[${name}](#${name.toLowerCase()}-type)`;
  if (oneOf) return oneOf.map(typeOf).join(" or ");
  if (values) return values.map(code).join(" or ");
  const item = items && `a list of ${typeOf(items as JSONSchema)}`;
  const spelt = (it: string) =>
    (it === "array" && item) || (it === "string" && format === "date-time" ? "time" : it);
  return [type].flat().map(spelt).join(" or ");
}

function bullet(name: string, schema: JSONSchema, notes: string[], description?: string): string {
  const text = oneLine(description ?? schema.description);
  return `- ${code(name)} (${[typeOf(schema), ...notes].join(", ")})${text && `: ${text}`}`;
}

/** An object's members as a list, with those of objects that have no name of their own indented. */
function membersOf(schema: JSONSchema): string[] {
  const { properties = {}, required = [], items, oneOf = [] } = schema;
  const own = Object.entries(properties).flatMap(([name, member]) => [
    bullet(name, member, (required as string[]).includes(name) ? [] : ["optional"]),
    ...membersOf(member).map((line) => `  ${line}`),
  ]);
  return [...own, ...[items ?? [], oneOf].flat().flatMap((it) => membersOf(it as JSONSchema))];
}

function bodyOf({ content = {} }: Body): string {
  return Object.entries(content)
    .map(([media, { schema }]) => (media === "application/json" ? typeOf(schema) : media))
    .join(" or ");
}

function answersOf({ responses }: Operation): string[] {
  return Object.entries(responses).flatMap(([status, answer]) => {
    // A shared answer, such as 401, can come from any call.
    if (answer.$ref) return [];
    const codes = answer["x-error-codes"]?.map(code).join(", ");
    const parts = codes ? [codes] : [bodyOf(answer), oneLine(answer.description)];
    return `- ${status}: ${parts.filter(Boolean).map(sentence).join(" ")}`;
  });
}

function callOf(method: string, path: string, operation: Operation): string[] {
  const { summary, description, operationId, parameters = [], requestBody } = operation;
  const scopes = operation["x-scopes"]?.map(code).join(" or ");
  const inputs = parameters
    .filter((it) => it.in !== "path")
    .map((it) =>
      bullet(it.name, it.schema, [it.required ? `required ${it.in}` : it.in], it.description),
    );
  if (requestBody) inputs.push(`- The body: ${bodyOf(requestBody)}`);
  return [
    `### ${summary}`,
    `${code(`${method.toUpperCase()} ${path}`)} is ${code(operationId)} in the client, and needs the scope ${scopes}. ${oneLine(description)}`,
    ...(inputs.length > 0 ? ["It takes:", inputs.join("\n")] : []),
    "It answers:",
    answersOf(operation).join("\n"),
  ];
}

function postOf(type: string, { summary, description, requestBody = {}, responses }: Operation) {
  const answer = responses[200] ? ` Answer with ${bodyOf(responses[200]) || "200"}.` : "";
  const text = `${sentence(summary)} ${oneLine(description)}`.trim();
  return [`### ${code(type)}`, `${text} The body is ${bodyOf(requestBody)}.${answer}`];
}

function definitionOf(name: string, schema: JSONSchema): string[] {
  const form = schema.properties ? "" : `It is ${typeOf(schema)}.`;
  return [
    `### ${name} type`,
    `${oneLine(schema.description)} ${form}`,
    membersOf(schema).join("\n"),
  ];
}

export function referenceOf({ tags, paths, webhooks, components }: ApiDocument): string {
  const sections = tags.flatMap(({ name, description }) => [
    `## ${name.charAt(0).toUpperCase()}${name.slice(1)}`,
    description,
    ...Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods)
        .filter(([, operation]) => operation.tags.includes(name))
        .flatMap(([method, operation]) => callOf(method, path, operation)),
    ),
    ...Object.entries(webhooks)
      .filter(([, { post }]) => post.tags.includes(name))
      .flatMap(([type, { post }]) => postOf(type, post)),
  ]);
  const types = Object.entries(components.schemas).flatMap((it) => definitionOf(...it));
  const blocks = [INTRODUCTION, ...sections, "## Types", ...types].map((block) => block.trim());
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
