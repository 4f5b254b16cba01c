// `vxp verify`: the verification page's job, in a terminal.

import { createReadStream, existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { inspect, materialFor, type Inspection } from "../explain/inspect.ts";
import { joinedFiles, MAX_INPUT_SIZE, TOO_LARGE } from "../explain/recognise.ts";
import { HEADINGS, InputError, type Report, type Step } from "../explain/report.ts";
import { tally } from "../explain/tally.ts";
import { fileText } from "../explain/values.ts";
import { Exit, UsageError, type Command } from "./command.ts";
import { print, printJson } from "./terminal.ts";

const HELP = `Usage: vxp verify --company COMPANY [OPTIONS] [FILE | TEXT]...

Checks each agreement, request, receipt and proof in the files, the text or
standard input. A request given with its agreement, or a proof with its
operation, is checked against it.

  --company COMPANY  The domain or issuer URL that you expect them from
  --client-id URL    The agent that they must be addressed to
  --keys FILE        A key set or material that you saved. Nothing is fetched
  --save-keys FILE   Write the company's documents to a new file, for --keys
  --at TIME          Judge as of 2027-01-20T09:00:00Z, or of Unix seconds
  --json             Print an array of verdicts, each with its kind and status

The exit code is 0 when all are valid, 1 when one is invalid or no longer in
force, and 2 when one could not be checked.`;

const OPTIONS = {
  company: { type: "string" },
  "client-id": { type: "string" },
  keys: { type: "string" },
  "save-keys": { type: "string" },
  at: { type: "string" },
  json: { type: "boolean" },
} as const;

async function textOf(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_INPUT_SIZE) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }
  return fileText(Buffer.concat(chunks));
}

function readFile(path: string): Promise<string> {
  return textOf(createReadStream(path)).catch((error: NodeJS.ErrnoException) => {
    throw new Error(`${path}: ${error.code === "ENOENT" ? "no such file" : error.message}`);
  });
}

async function read(source: string): Promise<{ name: string; text: string }> {
  if (source === "-") return { name: "standard input", text: await textOf(process.stdin) };
  const isText = /eyJ|\{/.test(source) && !existsSync(source);
  return isText
    ? { name: "an argument", text: source }
    : { name: source, text: await readFile(source) };
}

/**
 * Saves the company's keys. Keys saved earlier may be the only copy of one that the company has since
 * withdrawn.
 */
async function saveKeys(path: string, inspection: Inspection): Promise<string> {
  if (existsSync(path)) throw new Error(`${path} exists. Name a new file for --save-keys.`);
  const material = await materialFor(inspection);
  await writeFile(path, material, { flag: "wx" });
  return material;
}

async function reportsOn(inspection: Inspection, keysFile: string | undefined): Promise<Report[]> {
  try {
    const keys = keysFile === undefined ? inspection.keys : await saveKeys(keysFile, inspection);
    return await inspect({ ...inspection, keys });
  } catch (error) {
    const lacksCompany = error instanceof InputError && error.field === "company";
    throw lacksCompany ? new UsageError(error.message) : error;
  }
}

function secondsOf(time: string): number {
  if (/^\d{1,10}$/.test(time)) return Number(time);
  // Without its zone, a time would mean something else on each machine.
  const millis = /^\d{4}-\d\d-\d\d[T ].+(Z|[+-]\d\d:\d\d)$/i.test(time) ? Date.parse(time) : NaN;
  if (millis >= 0) return millis / 1000;
  throw new UsageError("--at takes Unix seconds, or a time with its zone: 2027-01-20T09:00:00Z");
}

function stepLines({ title, state, signer, time, details }: Step, seq: number): string[] {
  const note = {
    proven: ` (signed by the ${signer}, ${time})`,
    failed: "  <- failed",
    unproven: "",
  };
  return [
    `${String(seq + 1).padStart(3)}. ${title}${note[state]}`,
    ...details.map((it) => `       ${it}`),
  ];
}

function reportLines(report: Report): string[] {
  const width = Math.max(...report.facts.map(([label]) => label.length));
  const section = (heading: string, lines: string[]) =>
    lines.length > 0 ? ["", heading, ...lines] : [];
  const points = (part: "establishes" | "leavesOpen") =>
    section(
      HEADINGS[part],
      report[part].map((point) => `  - ${point}`),
    );
  return [
    `${report.headline}.`,
    report.summary,
    ...(report.alone ? [report.alone] : []),
    "",
    ...report.facts.map(([label, value]) => `  ${label.padEnd(width)}  ${value}`),
    ...section(HEADINGS.chain, report.chain.flatMap(stepLines)),
    ...points("establishes"),
    ...points("leavesOpen"),
  ];
}

function allLines(reports: Report[]): string[] {
  const lines = reports.flatMap((report) => ["", "---", "", ...reportLines(report)]);
  return reports.length > 1 ? [tally(reports), ...lines] : lines.slice(3);
}

export const verify: Command = {
  summary: "Check an agreement, a request, a receipt or a proof",
  help: HELP,

  async run(args) {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    if (positionals.length === 0 && process.stdin.isTTY)
      throw new UsageError("Give a file to check.");
    // An unset shell variable must not switch the check off.
    if (values["client-id"]?.trim() === "") throw new UsageError("--client-id is empty.");
    if (values.keys !== undefined && values["save-keys"] !== undefined) {
      throw new UsageError("Give --keys or --save-keys, not both.");
    }
    const files = await Promise.all((positionals.length > 0 ? positionals : ["-"]).map(read));
    const inspection = {
      text: joinedFiles(files),
      company: values.company ?? "",
      clientId: values["client-id"]?.trim(),
      keys: values.keys === undefined ? undefined : await readFile(values.keys),
      now: values.at === undefined ? undefined : secondsOf(values.at),
    };
    const reports = await reportsOn(inspection, values["save-keys"]);

    if (values.json)
      printJson(reports.map(({ kind, status, verdict }) => ({ kind, status, ...verdict })));
    else print(...allLines(reports));
    const any = (...statuses: Report["status"][]) =>
      reports.some(({ status }) => statuses.includes(status));
    return any("invalid", "expired", "revoked")
      ? Exit.refused
      : any("unchecked")
        ? Exit.unable
        : Exit.done;
  },
};
