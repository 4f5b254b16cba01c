// `vxp keys`

import { existsSync, writeFileSync } from "node:fs";
import { Exit, UsageError, type Command } from "./command.ts";
import { about, LOCAL_SECRETS } from "./files.ts";
import { keepOutOfGit } from "./gitignore.ts";
import { KEYRINGS, type Keyring } from "./keyring.ts";
import { newSecretsText, OWNER_ONLY, readSecrets, updateSecrets } from "./secrets-file.ts";
import type { Secrets } from "./secrets.ts";
import { print } from "./terminal.ts";

const STAGE = "--stage";

function keyringOf(kind = ""): Keyring {
  const keyring = KEYRINGS.get(kind.toLowerCase());
  if (keyring) return keyring;
  if (/sealing/i.test(kind)) {
    throw new Error("the sealing key never changes: every token and identifier depends on it");
  }
  throw new UsageError(`KIND is one of ${[...KEYRINGS.keys()].join(", ")}, not "${kind}"`);
}

export function generate(file: string): void {
  if (existsSync(file)) {
    throw new Error(`${file} exists, and replacing its sealing key would lose every relationship`);
  }
  keepOutOfGit(file);
  about(file, () => writeFileSync(file, newSecretsText(), { mode: OWNER_ONLY, flag: "wx" }));
  print(`Wrote ${file}. Keep a copy somewhere safe: Cloudflare does not give secrets back.`);
}

function list(file: string): void {
  const secrets = readSecrets(file);
  for (const [kind, keyring] of KEYRINGS) {
    const keys = keyring.keys(secrets[keyring.variable]);
    print(...keys.map(({ id, state }) => `${kind.padEnd(14)}${state.padEnd(9)}${id}`));
  }
}

function save(file: string, changes: Partial<Secrets>): void {
  updateSecrets(file, changes);
  list(file);
  const apply = file.endsWith(LOCAL_SECRETS)
    ? "Restart wrangler dev"
    : `Run "wrangler deploy --secrets-file ${file}"`;
  print("", `${apply} to put this into effect, or restart "vxp serve".`);
}

function rotate(file: string, words: string[]): void {
  const stage = words.includes(STAGE);
  const keyrings = words.filter((word) => word !== STAGE).map(keyringOf);
  if (keyrings.length === 0) throw new UsageError("name a KIND to rotate");
  if (stage && !keyrings.every((keyring) => keyring.isPublished)) {
    throw new UsageError(`${STAGE} is for the relationship, proof and operator keys`);
  }
  const secrets = readSecrets(file);
  const changes = keyrings.map((it) => [it.variable, it.rotated(secrets[it.variable], stage)]);
  save(file, Object.fromEntries(changes));
}

function retire(file: string, [kind, ...named]: string[]): void {
  const keyring = keyringOf(kind);
  const value = readSecrets(file)[keyring.variable];
  const [current, ...others] = keyring.keys(value).map(({ id }) => id);
  if (others.length === 0) throw new Error(`the only ${kind} key is in use: rotate it first`);
  if (named.length === 0 && keyring.isPublished) {
    throw new UsageError(`what a key signed stops verifying, so name it: ${others.join(", ")}`);
  }
  for (const id of named) {
    if (id === current) throw new Error(`${id} is in use: rotate it first`);
    if (!others.includes(id)) throw new Error(`${file} has no ${kind} key ${id}`);
  }
  const retired = named.length > 0 ? named : others.filter((id) => id !== current);
  save(file, { [keyring.variable]: keyring.without(value, retired) });
}

export const keys: Command = {
  summary: "Generate, rotate and retire the Worker's secrets",
  help: `Usage: vxp keys generate FILE
       vxp keys list FILE
       vxp keys rotate FILE KIND... [--stage]
       vxp keys retire FILE KIND [ID...]

FILE holds NAME=value lines, as .dev.vars and wrangler's --secrets-file do.
KIND is relationship, proof or operator (signing keys), api or backend.

rotate  puts a new key first. Earlier ones keep working until they are retired.
        --stage only publishes the next signing key; the next rotate starts using it.
retire  removes earlier keys. What a retired signing key signed no longer verifies,
        so it must be named. For api and backend, no ID means all but the current.`,

  // This does not use `parseArgs`, since a key's id may start with a dash.
  async run([verb = "", file, ...words]) {
    const work = new Map(Object.entries({ generate, list, rotate, retire })).get(verb);
    if (!work) throw new UsageError("say generate, list, rotate or retire");
    if (!file || file.startsWith("-") || KEYRINGS.has(file)) {
      throw new UsageError(`name the file of secrets first, as in "vxp keys ${verb} .prod.vars"`);
    }
    if (words.length > 0 && ["generate", "list"].includes(verb)) {
      throw new UsageError(`${verb} takes only a file`);
    }
    work(file, words);
    return Exit.done;
  },
};
