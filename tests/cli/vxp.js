// Runs programs as a person at a terminal does.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { eventually } from "../support/eventually.js";

export const ROOT = join(import.meta.dirname, "../..");
const VXP = join(ROOT, "pkg/dist/node/vxp.js");

/** Without what `npm test` and the developer's own shell have set. */
const usualEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_|NODE_(?!COMPILE_CACHE)|INIT_CWD|VXP_(ISSUER|API_KEY)|CLOUDFLARE_|WRANGLER_)/i.test(
        name,
      ),
  ),
);

const folders = [];
process.on("exit", () => folders.forEach((it) => rmSync(it, { recursive: true, force: true })));

/** An empty folder with these `files`. */
export function newFolder(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "vxp cli ñ-"));
  folders.push(cwd);
  const folder = {
    cwd,
    path: (file) => join(cwd, file),
    read: (file) => readFileSync(join(cwd, file), "utf8"),
    write: (file, content) => writeFileSync(join(cwd, file), content),
    variables: (file) => parseEnv(folder.read(file)),
    start: (program, args, options) => start(program, args, { cwd, ...options }),
    launch: (args, options) => folder.start(process.execPath, [VXP, ...args], options),
    vxp: (args, options) => folder.launch(args, options).close(),
  };
  for (const [file, content] of Object.entries(files)) folder.write(file, content);
  return folder;
}

export function start(program, args, { cwd, env, input } = {}) {
  const child = spawn(program, args, { cwd, env: { ...usualEnv, ...env } });
  const ended = once(child, "close").then(([code]) => Object.assign(run, { code }));
  const run = {
    pid: child.pid,
    stdout: "",
    output: "",
    type: (line) => child.stdin.write(`${line}\n`),
    /** Ends its input, and gives the run with its `code` once it has ended. */
    close: () => (child.stdin.end(input), ended),
    stop: () => (child.kill(), ended),
    kill: () => (child.kill("SIGKILL"), ended),
    /** Waits for a match of `pattern` in its output. */
    async says(pattern) {
      const done = () => pattern.test(run.output) || "code" in run;
      await eventually(done, { timeout: 300_000 }).catch(() => {});
      assert.match(run.output, pattern);
      return run.output.match(pattern);
    },
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (run.stdout += text));
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (run.output += text));
  }
  return run;
}

/** Asserts the exit code, each pattern, and that there is no stack trace. Gives standard output. */
export function exited(run, code, ...patterns) {
  assert.equal(run.code, code, run.output);
  for (const pattern of patterns) assert.match(run.output, pattern);
  assert.doesNotMatch(run.output, /^\s+at .*\/vxp\.js/m);
  return run.stdout;
}

/** As Windows editors save a file. */
export const withBomAndCrlf = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
