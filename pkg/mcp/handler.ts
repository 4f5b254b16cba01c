// The MCP endpoint: who calls, and a server for each request that can reach only their records.

import { createMcpHandler as serve, originValidationResponse } from "@modelcontextprotocol/server";
import type { ServerContext } from "@modelcontextprotocol/server";
import type { Agent } from "vxp-relationship/agent";
import { serveApproval } from "./approval-page.ts";
import { ApprovalBook, type Approvals, type ApprovalView } from "./approvals.ts";
import { Calls } from "./calls.ts";
import { type Caller, pass } from "./gate.ts";
import { StandingAnswers } from "./standing.ts";
import { createServer } from "./tools.ts";

export type { Caller };

const MAX_BODY_BYTES = 64 * 1024;

type MaybeCaller = string | Caller | Response | null | undefined;

export interface McpOptions {
  agent: Agent;
  /** Whose credential the request carries. Nothing is a 401, and a `Response` is sent as it is. */
  getPerson(request: Request): MaybeCaller | Promise<MaybeCaller>;
  /** A page behind the person's own sign-in. A string gets `?approval=ID` added. */
  approvalUrl: string | URL | ((id: string) => string | URL);
  /** Called once for each new approval, so that you can tell the person. */
  onApproval?(person: string, approval: ApprovalView & { url: string }): unknown;
  /** The host names of browser pages that may call, besides that of `approvalUrl`. */
  allowedOrigins?: string[];
  /** Called with a failure that the model sees only as `server_error`. By default `console.error`. */
  onError?(error: unknown): void;
}

export interface McpHandler {
  (request: Request): Promise<Response>;
  /** The same function, for runtimes that want an object. */
  fetch(request: Request): Promise<Response>;
  /** Serves `approvalUrl`. `person` must come from your own sign-in, and never from an MCP token. */
  approvalPage(request: Request, person: string | null | undefined): Promise<Response>;
  approvals: Approvals;
  standingAnswers: StandingAnswers;
  /** Does `agent.erase`, and deletes the person's approvals and standing answers. */
  erase(person: string): Promise<void>;
}

function urlMaker(approvalUrl: McpOptions["approvalUrl"]): (id: string) => string {
  if (typeof approvalUrl === "function") return (id) => String(approvalUrl(id));
  if (!URL.canParse(String(approvalUrl))) {
    throw new TypeError("approvalUrl must be a page's whole URL, or a function that gives one");
  }
  return (id) => {
    const url = new URL(approvalUrl);
    url.searchParams.set("approval", id);
    return url.href;
  };
}

const unauthorized = () =>
  Response.json(
    { error: "invalid_token", error_description: "the request names no person" },
    { status: 401, headers: { "www-authenticate": "Bearer" } },
  );

/** Serves Streamable HTTP at whichever path you mount it, for revision 2026-07-28 and those of 2025. */
export function createMcpHandler(options: McpOptions): McpHandler {
  const { agent, getPerson, onApproval, allowedOrigins = [], onError = console.error } = options;
  if (typeof agent?.for !== "function") throw new TypeError("agent must be what createAgent gives");
  if (typeof getPerson !== "function") throw new TypeError("getPerson must be a function");
  const urlOf = urlMaker(options.approvalUrl);
  const book = new ApprovalBook(agent);
  const standingAnswers = new StandingAnswers(agent);
  const gate = { book, storage: agent.storage, urlOf, onApproval, onError };

  async function fetch(request: Request): Promise<Response> {
    // MCP's transport requires this check, against DNS rebinding.
    const ownHost = new URL(urlOf("id"), agent.clientId).hostname;
    const foreign = originValidationResponse(request, [ownHost, ...allowedOrigins]);
    if (foreign) return foreign;
    const found = await getPerson(request);
    if (found instanceof Response) return found;
    if (!found) return unauthorized();
    const caller = typeof found === "string" ? { person: found } : found;
    const own = agent.for(caller.person);
    const callsIn = (context: ServerContext) =>
      new Calls(own, standingAnswers, (deed) => pass(gate, caller, deed, context));
    // The tools never change, so no stream is held open to say that they did.
    const limits = { maxRequestBodySize: MAX_BODY_BYTES, maxSubscriptions: 0 };
    return serve(() => createServer(callsIn, onError), limits).fetch(request);
  }

  return Object.assign((request: Request) => fetch(request), {
    fetch,
    approvalPage: (request: Request, person: string | null | undefined) =>
      serveApproval(book, request, person),
    approvals: book,
    standingAnswers,
    async erase(person: string) {
      await standingAnswers.erase(person);
      await book.erase(person);
      await agent.erase(person);
    },
  });
}
