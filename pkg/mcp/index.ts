// vxp-relationship/mcp: an agent's calls as MCP tools, with the person's approval in front of each decision.

export type { ApprovalState, Approvals, ApprovalView } from "./approvals.ts";
export { type Caller, createMcpHandler, type McpHandler, type McpOptions } from "./handler.ts";
export type { StandingAnswer, StandingAnswers } from "./standing.ts";
