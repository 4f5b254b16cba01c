// The folder where the demo keeps everything.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateSecrets, randomSecret, type Secrets } from "../../../pkg/cli/secrets.ts";
import { fail } from "../cli.ts";

export interface DemoSecrets {
  /** The secrets of the store's edge. */
  edge: Secrets;
  hotel: Secrets;
  agent: { OWNER_SECRET: string };
}

/** Writes the file atomically, since another program may be waiting to read it. */
export function writePrivateJson(file: string, value: object): void {
  writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

/** Makes the folder and its secrets the first time, and withdraws an earlier run's demo.json. */
export function openState(folder: string): DemoSecrets {
  const file = join(folder, "secrets.json");
  try {
    mkdirSync(folder, { recursive: true });
    rmSync(join(folder, "demo.json"), { force: true });
    if (!existsSync(file)) {
      writePrivateJson(file, {
        edge: generateSecrets(),
        hotel: generateSecrets(),
        agent: { OWNER_SECRET: randomSecret() },
      });
    }
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    // The parser's own message would quote the secrets.
    const cause =
      error instanceof SyntaxError ? "secrets.json is not JSON" : (error as Error).message;
    return fail(`Cannot keep the demo's state in ${folder}: ${cause}`);
  }
}

interface Announcement {
  issuer: string;
  company_api: string;
  company_key: string;
  console: string;
  mcp: { url: string; token: string };
}

export function announce(folder: string, demo: Announcement): void {
  writePrivateJson(join(folder, "demo.json"), demo);
}
