// The OpenAPI document. The build writes it to pkg/dist/openapi.json.

import manifest from "../../package.json" with { type: "json" };
import { routesByTag } from "./api.ts";
import { backendSchemas, webhooks } from "./backend.ts";
import { consent } from "./consent.ts";
import { records } from "./records.ts";
import { error, operation, sharedHeaders, sharedResponses } from "./route.ts";
import type { Schema } from "./schema.ts";

const DESCRIPTION = `\`paths\` are the calls that your servers make. A body is JSON of at most 32 KB, and an \
unknown member in it is refused. Lists are newest first, except an export. Answers may gain members.

\`webhooks\` are what the edge posts to \`backend.url\`, all to that one URL and told apart by \`type\`. \
Each is signed as Standard Webhooks specifies. Answer within 10 seconds, with at most 64 KB.`;

const TAGS = {
  requests: "Questions, notices and proposals to a customer's agent.",
  relationships: "What customers have allowed, and ending it.",
  consent: "Approval behind your own login.",
  operations: "Changes in your system that a person approved.",
  running: "Health, undelivered events, export and erasure.",
  events: "Sent at least once, in any order. Anything but 2xx is retried for three days.",
  calls: "Someone is waiting for your answer. Implement only those that you use.",
};

function paths(): Record<string, Schema> {
  const items: Record<string, Schema> = {};
  for (const [tag, routes] of Object.entries(routesByTag)) {
    for (const [name, route] of Object.entries(routes)) {
      const [method = "", path = ""] = name.split(" ");
      items[path] = { ...items[path], [method.toLowerCase()]: operation(tag, path, route) };
    }
  }
  return items;
}

export const openApiDocument: Schema = {
  openapi: "3.1.0",
  info: {
    title: "VXP Relationship: the company's API and backend",
    version: manifest.version,
    description: DESCRIPTION,
    license: { name: manifest.license, identifier: manifest.license },
  },
  servers: [
    {
      url: "{issuer}/company/v1",
      variables: {
        issuer: { description: "That of your configuration.", default: "https://vxp.example.com" },
      },
    },
  ],
  security: [{ apiKey: [] }],
  tags: Object.entries(TAGS).map(([name, description]) => ({ name, description })),
  paths: paths(),
  webhooks,
  components: {
    securitySchemes: {
      apiKey: { type: "http", scheme: "bearer", description: "One of `VXP_API_KEYS`." },
    },
    headers: sharedHeaders,
    responses: sharedResponses,
    schemas: { ...records, ...consent, ...backendSchemas, Error: error },
  },
};
