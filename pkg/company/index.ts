// For the company's own servers: Node 20+, Workers, or anything else with fetch.

export * from "./backend.ts";
export * from "./client.ts";
export * from "./elements.ts";
export type * from "./records.ts";
