// One Worker in a workerd process of its own. Miniflare would add half a second of CPU to every
// test file. workerd.capnp, in the workerd package, describes each field of the configuration.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { serve } from "./server.js";

/** The workerd that Miniflare brings, so that every test has the same one. */
const PROGRAM = createRequire(import.meta.resolve("miniflare"))("workerd").default;
const SCHEME_HEADER = "x-test-scheme";

const quoted = JSON.stringify;
const list = (items, write) => `[${items.map(write).join(", ")}]`;

/** A server that hands `handle` each request with the URL that the Worker asked for. */
const serveAsAnyHost = (handle) =>
  serve((request) => {
    const { pathname, search } = new URL(request.url);
    const origin = `${request.headers.get(SCHEME_HEADER)}://${request.headers.get("host")}`;
    return handle(new Request(origin + pathname + search, request));
  });

function configuration({ port, flags, modules, variables, classes, stateFolder }, servers) {
  const module = (name) =>
    `(name = "${name}", ${name.endsWith(".wasm") ? "wasm" : "esModule"} = embed "${name}")`;
  // Folders and keys are named as in wrangler's local state, which the storage fixtures hold.
  const namespace = (name) => `(className = "${name}", uniqueKey = "-${name}", enableSql = true)`;
  const bindings = [
    ...Object.entries(variables).map(([name, text]) => `name = "${name}", text = ${quoted(text)}`),
    ...Object.entries(classes).map(
      ([name, it]) => `name = "${name}", durableObjectNamespace = "${it}"`,
    ),
    ...[...servers.keys()].map((name) => `name = "${name}", service = "${name}"`),
  ];
  const external = ([name, { url }]) => `(name = "${name}", external = (
    address = "${new URL(url).host}", http = (forwardedProtoHeader = "${SCHEME_HEADER}")))`;
  return `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      structuredLogging = true,
      sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
      services = [
        (name = "main", worker = (
          compatibilityDate = "2026-12-01",
          compatibilityFlags = ${quoted(flags)},
          modules = ${list(Object.keys(modules), module)},
          bindings = ${list(bindings, (fields) => `(${fields})`)},
          globalOutbound = "${servers.has("OUTBOUND") ? "OUTBOUND" : "internet"}",
          durableObjectNamespaces = ${list(Object.values(classes), namespace)},
          durableObjectStorage = (localDisk = "storage"))),
        (name = "storage", disk = (path = ${quoted(join(stateFolder, "do"))}, writable = true)),
        (name = "internet", network = (allow = ["local"])),
        ${[...servers].map(external).join(", ")}
      ]);`;
}

/**
 * Gives `{kill()}` once the Worker listens on `port`. It can reach nothing but loopback.
 *
 * `modules` has each file's contents by name, the entry first. `variables`, `classes` and `services`
 * are its bindings by name. A service is a function from a request to a response, and the one named
 * OUTBOUND answers every `fetch`. `log` gets each message of the console.
 */
export async function startWorkerd(worker) {
  const servers = new Map();
  for (const [name, handle] of Object.entries(worker.services)) {
    if (handle) servers.set(name, await serveAsAnyHost(handle));
  }
  const cwd = mkdtempSync(join(tmpdir(), "vxp-workerd-"));
  const files = { ...worker.modules, "config.capnp": configuration(worker, servers) };
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(cwd, name), contents);
  mkdirSync(join(worker.stateFolder, "do"), { recursive: true });

  const child = spawn(PROGRAM, ["serve", "config.capnp", "--control-fd=3"], {
    cwd,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  let complaints = "";
  child.stderr.on("data", (text) => (complaints += text));
  createInterface(child.stdout).on("line", (line) => worker.log(JSON.parse(line).message));
  const killChild = () => child.kill("SIGKILL");
  process.on("exit", killChild);
  const ended = once(child, "close").then(async () => {
    process.off("exit", killChild);
    await Promise.all(servers.values().map(({ close }) => close()));
  });

  const isListening = await Promise.race([once(child.stdio[3], "data"), ended]);
  rmSync(cwd, { recursive: true });
  if (!isListening) throw new Error(`workerd did not start: ${complaints}`);
  return { kill: () => (killChild(), ended) };
}
