// A file of NAME=value lines, read with the parser that wrangler uses.

import { realpathSync, renameSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import { core } from "./core.ts";
import { about, readText } from "./files.ts";
import { generateSecrets, type Secrets } from "./secrets.ts";

/** Cloudflare's limit on one secret. */
const MAX_VALUE_BYTES = 5 * 1024;
export const OWNER_ONLY = 0o600;

const assignment = (name: string, value: string) => `${name}='${value}'`;

export function newSecretsText(): string {
  const lines = Object.entries(generateSecrets()).map(([name, value]) => assignment(name, value));
  return ["# Keep this file out of git. Change it with `vxp keys`.", ...lines, ""].join("\n");
}

export const readVariables = (file: string): Partial<Secrets> => parse(readText(file));

/** Throws, naming the secret, unless the Worker would accept them all. */
export function requireSecrets(file: string, variables: Partial<Secrets>): Secrets {
  about(file, () => core().checkSecrets(variables));
  return variables as Secrets;
}

export const readSecrets = (file: string): Secrets => requireSecrets(file, readVariables(file));

function withValue(text: string, name: string, value: string): string {
  if (value.length > MAX_VALUE_BYTES) {
    throw new Error(`${name} would pass the 5 KB that a Worker's secret holds; retire a key first`);
  }
  const line = new RegExp(`\\b${name}[ \\t]*=[ \\t]*('[^']*'|"[^"]*"|[^#\\r\\n]*[^#\\s])`);
  const uncommented = new RegExp(`(?<=^[ \\t]*(?:export[ \\t]+)?)${line.source}`, "gm");
  const changed = text.replace(uncommented, () => assignment(name, value));
  if (!isDeepStrictEqual(parse(changed), { ...parse(text), [name]: value })) {
    throw new Error(`write ${name} on one line, as ${assignment(name, "...")}`);
  }
  return changed;
}

/** Changes these values, and leaves every other line as it is. */
export function updateSecrets(file: string, changes: Partial<Secrets>): void {
  const text = readText(file);
  about(file, () => {
    const changed = Object.entries(changes).reduce((soFar, it) => withValue(soFar, ...it), text);
    core().checkSecrets(parse(changed));
    // Replace the file atomically: it may hold the only copy of the sealing key.
    const target = realpathSync(file);
    const draft = `${target}.${process.pid}`;
    writeFileSync(draft, changed, { mode: OWNER_ONLY, flag: "wx", flush: true });
    renameSync(draft, target);
  });
}
