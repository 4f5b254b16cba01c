// vxp-relationship/personal: one person's agent as a Worker, with its inbox, its page and its MCP endpoint.

export { Agent, type Env } from "./object.ts";
export { default } from "./worker.ts";
