// The core's modules are layers: each imports only from those before it in LAYERS. And no crate of
// ours uses a path or a name that src/released/ keeps for programs written against version 0.1.

import { globSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { fail } from "./lib/cli.ts";
import { itemsOf, pathsIn, withoutProse, withoutTests } from "./lib/rust.ts";

/** The layers, from the bottom up. */
const LAYERS = [
  ["clock", "json", "unicode", "text", "jose", "shape", "error"],
  ["agreement", "verify", "url_guard", "seal", "config", "company", "context"],
  ["store", "audit", "guard", "idempotency", "retry", "backend"],
  ["oauth", "consent", "proof", "relationship", "journal", "operation", "outbox"],
  ["negotiation", "lifecycle", "poppy", "admin", "batch"],
  ["index", "customer", "overview", "identity", "restore", "wake", "discovery", "doctor", "agent"],
  ["released"],
].flat();

const CORE = "vxp_relationship";
const RE_EXPORT = /^pub use crate::released::(\w+)::\*;$/m;
const TEST_FILE = /\btest(s|ing)\b/;

interface Source {
  file: string;
  /** The module's path in its crate, such as `["oauth", "token"]`. */
  module: string[];
  code: string;
}

function read(pattern: string | string[]): Source[] {
  return globSync(pattern).map((name) => {
    const file = name.replaceAll(sep, "/");
    const inCrate = file.slice(file.indexOf("src/") + "src/".length, -".rs".length);
    const module = inCrate.split("/").filter((part) => part !== "mod" && part !== "lib");
    return { file, module, code: withoutProse(readFileSync(file, "utf8")) };
  });
}

/** What a file names in the core, as paths from the core's root. */
function corePaths({ file, module, code }: Source): string[][] {
  const isCore = file.startsWith("src/");
  return pathsIn(code.replace(RE_EXPORT, "")).flatMap(([first, ...rest]) => {
    if (first === (isCore ? "crate" : CORE)) return [rest];
    if (first !== "super" || !isCore) return [];
    const steps = 1 + rest.filter((part) => part === "super").length;
    return [[...module.slice(0, -steps), ...rest.slice(steps - 1)]];
  });
}

function upwardImports(source: Source): string[] {
  const [own] = source.module;
  if (own === undefined || TEST_FILE.test(source.file)) return [];
  if (!LAYERS.includes(own)) return [`${source.file}: add ${own} to LAYERS`];
  return corePaths({ ...source, code: withoutTests(source.code) })
    .filter(([layer = ""]) => layer === "*" || LAYERS.indexOf(layer) > LAYERS.indexOf(own))
    .map((path) => `${source.file}: ${path.join("::")} is above ${own}`);
}

/** The names that a module has only through its file in src/released/. */
function releasedNames({ code }: Source): string[] {
  const name = RE_EXPORT.exec(code)?.[1];
  return name ? read(`src/released/${name}.rs`).flatMap((source) => itemsOf(source.code)) : [];
}

function releasedUses(source: Source, released: string[]): string[] {
  if (source.file.startsWith("src/released/")) return [];
  const named = corePaths(source).map((path) => `${path.join("::")}::`);
  const byPath = released.filter((old) => named.some((path) => path.startsWith(`${old}::`)));
  // The module that re-exports a name could use it with no import.
  const isBare = (name: string) =>
    new RegExp(`(?<![\\w.]|::)${name}${/^[A-Z]/.test(name) ? "\\b(?!\\()" : "(\\(|::)"}`).test(
      withoutTests(source.code),
    );
  const bare = releasedNames(source).filter(isBare);
  return [...byPath, ...bare].map((old) => `${source.file}: ${old} is kept only for version 0.1`);
}

const core = read("src/**/*.rs");
const released = core.flatMap((source) =>
  releasedNames(source).map((name) => [...source.module, name].join("::")),
);
const faults = [
  ...core.flatMap(upwardImports),
  ...[...core, ...read(["crates/*/src/**/*.rs"])].flatMap((source) =>
    releasedUses(source, released),
  ),
];
if (faults.length > 0) fail(faults.join("\n"));
