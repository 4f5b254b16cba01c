// `vxp agent`: the package's own agent, with the person at the terminal.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { AgentError, createAgent, memoryStorage } from "vxp-relationship/agent";
import type { Agent, Link, Message } from "vxp-relationship/agent";
import { Exit, UsageError, type Command, type ExitCode } from "./command.ts";
import { LOCAL_CONFIG, readConfig } from "./files.ts";
import { print, warn } from "./terminal.ts";

function localDomain(): string {
  if (existsSync(LOCAL_CONFIG)) return new URL(readConfig(LOCAL_CONFIG).issuer).host;
  throw new UsageError("name the edge, such as 127.0.0.1:8787, or run this in its project");
}

function requestOf(url: string, incoming: IncomingMessage): Request {
  const { method, headers } = incoming;
  const body = method === "POST" ? incoming : null;
  return new Request(url + incoming.url, { method, headers, body, duplex: "half" } as RequestInit);
}

function show(message: Message): void {
  print("", `A ${message.kind}, verified against the agreement: ${message.action}`);
  print(`  ${message.text.summary}`);
  if (message.kind !== "question") return;
  for (const { id, label } of message.text.options) if (label !== id) print(`  ${id}: ${label}`);
  print(`Type ${message.options.join(" or ")}:`);
}

async function serveAgent(server: Server): Promise<Agent> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const agent = createAgent({ url, name: "vxp agent", storage: memoryStorage(), onMessage: show });
  server.on("request", async (incoming, outgoing) => {
    try {
      const response = await agent.fetch(requestOf(url, incoming));
      outgoing.writeHead(response.status, [...response.headers].flat()).end(await response.text());
    } catch (error) {
      warn((error as Error).message);
      outgoing.destroy();
    }
  });
  return agent;
}

async function obtainConsent(agent: Agent, company: string): Promise<Link> {
  let link = await agent.ask({ company, person: "terminal" });
  print(`Asked ${link.company.name} for a relationship. To decide, open`, `  ${link.consent?.url}`);
  print(`The page must show the code ${link.consent?.user_code}.`);
  for await (link of agent.follow(link.id)) if (link.state !== "pending") break;
  return link;
}

async function answerNewest(agent: Agent, link: Link, decision: string): Promise<void> {
  const messages = await agent.messages(link.id);
  const question = messages.findLast((it) => it.kind === "question" && it.state === "open");
  if (!question) return warn("No question is waiting for an answer.");
  const { receipt } = await agent.answer(question, decision);
  print(`The company's receipt for ${decision}, verified:`, `  ${receipt}`);
}

function reportRefusal(error: unknown): ExitCode {
  if (!(error instanceof AgentError) || error.status >= 500) throw error;
  warn(`${error.code}: ${error.message}`);
  return Exit.refused;
}

async function converse(agent: Agent, company: string): Promise<ExitCode> {
  const link = await obtainConsent(agent, company);
  if (link.state !== "active") {
    warn(`There is no relationship: ${link.failure?.description ?? link.state}`);
    return Exit.refused;
  }
  print("", "The agreement is verified. Waiting for requests; Ctrl+D revokes it and ends.");
  for await (const line of createInterface({ input: process.stdin })) {
    const decision = line.trim().toLowerCase();
    if (decision) await answerNewest(agent, link, decision).catch(reportRefusal);
  }
  await agent.revoke(link.id);
  print("Revoked.");
  return Exit.done;
}

export const agent: Command = {
  summary: "Be a customer's agent, to try an edge in development",
  help: `Usage: vxp agent [HOST:PORT]

Asks the edge for a relationship, shows each request that arrives, and answers the
newest question with what you type. It listens on loopback and saves nothing. By
default the edge is this project's "wrangler dev".`,

  async run(args) {
    const [typed, ...more] = parseArgs({ args, allowPositionals: true }).positionals;
    if (more.length > 0) throw new UsageError("name one edge");
    const company = typed ?? localDomain();
    const server = createServer();
    try {
      return await converse(await serveAgent(server), company).catch(reportRefusal);
    } finally {
      server.close().closeAllConnections();
    }
  },
};
