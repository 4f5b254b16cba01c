// `vxp doctor`. The core says what to fetch and what it means.

import { parseArgs } from "node:util";
import { boundedChunks } from "../shared/body.ts";
import { Exit, UsageError, type Command } from "./command.ts";
import { core } from "./core.ts";
import { networkCause } from "./network.ts";
import { print, printJson } from "./terminal.ts";

interface Fetch {
  url: string;
  origin: string | null;
  max_bytes: number;
  timeout_seconds: number;
}

interface Finding {
  level: "ok" | "warning" | "fault";
  text: string;
  mend: string | null;
}

async function boundedBody(response: Response, maxBytes: number): Promise<string | null> {
  const chunks = await boundedChunks(response, maxBytes);
  return chunks ? Buffer.concat(chunks).toString("base64url") : null;
}

async function get({ url, origin, max_bytes, timeout_seconds }: Fetch): Promise<object> {
  const signal = AbortSignal.timeout(timeout_seconds * 1000);
  const headers = { accept: "application/json", "user-agent": "vxp-relationship" };
  try {
    const response = await fetch(url, {
      headers: origin ? { ...headers, origin } : headers,
      redirect: "manual",
      signal,
    });
    const body = await boundedBody(response, max_bytes);
    return { status: response.status, headers: Object.fromEntries(response.headers), body };
  } catch (error) {
    return signal.aborted
      ? { reason: "timeout", detail: `no whole answer in ${timeout_seconds} seconds` }
      : { reason: "unreachable", detail: networkCause(error as Error) };
  }
}

async function findingsFor(typed: string, asAgent: boolean): Promise<Finding[]> {
  const fetched: Record<string, object> = {};
  for (;;) {
    const step: { fetch: Fetch } | { findings: Finding[] } = core().examine(
      typed,
      asAgent,
      fetched,
    );
    if ("findings" in step) return step.findings;
    fetched[step.fetch.url] = await get(step.fetch);
  }
}

function show(findings: Finding[], faults: number): void {
  for (const { level, text, mend } of findings) {
    print(`${level.padEnd(9)}${text}`);
    if (mend) print(`${"".padEnd(9)}${mend}`);
  }
  print("", faults === 1 ? "1 fault." : `${faults || "No"} faults.`);
}

export const doctor: Command = {
  summary: "Check a deployment from outside, or say why an agent would be refused",
  help: `Usage: vxp doctor DOMAIN [--json]
       vxp doctor CLIENT_ID [--agent] [--json]

With a domain, goes the way of an agent: discovery, anchoring, keys, routes and
headers. With a URL that has a path, or with --agent, reads that agent's documents
as an edge does. Each fault comes with how to mend it. It only sends GET requests.`,

  async run(args) {
    const options = { agent: { type: "boolean" }, json: { type: "boolean" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [typed, ...more] = positionals;
    if (!typed || more.length > 0) throw new UsageError("name one domain or client_id");
    const findings = await findingsFor(typed, values.agent ?? false);
    const faults = findings.filter(({ level }) => level === "fault").length;
    if (values.json) printJson({ findings });
    else show(findings, faults);
    return faults > 0 ? Exit.refused : Exit.done;
  },
};
