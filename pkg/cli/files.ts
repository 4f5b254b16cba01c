// The files of a company's project.

import { readFileSync } from "node:fs";

export const CONFIG = "vxp.config.json";
/** The members that replace the configuration's under `wrangler dev`. */
export const LOCAL_CONFIG = "vxp/development.json";
export const LOCAL_SECRETS = ".dev.vars";
export const PRODUCTION_SECRETS = ".prod.vars";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8; save it again with that encoding",
};

/** Runs `work`, and names the file in what it throws. */
export function about<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new Error(`${file}: ${CAUSES[code] ?? message}`, { cause });
  }
}

/** Reads a text file, without its byte-order mark. */
export function readText(file: string): string {
  return about(file, () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
}

/** What the commands use of a configuration. */
export interface Config {
  issuer: string;
  company?: { domain?: string };
  backend?: { url: string; binding?: string };
  actions?: { id: string; kind: string }[];
}

export function readConfig(file: string): Config {
  const text = readText(file);
  return about(file, () => JSON.parse(text));
}
