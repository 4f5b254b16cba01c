// One Worker in its own workerd, with its objects on disk, and a quick client for it.

import { execFileSync } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { freePort } from "../support/server.js";
import { peers } from "./peers.ts";

export const [QUESTION, PROPOSAL] = ["order.confirm", "order.propose"];
export const MAX_PER_DAY = 1000;
const DIST = resolve("pkg/dist");

function keySet(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return JSON.stringify({ keys: [privateKey.export({ format: "jwk" })] });
}

const secrets = {
  VXP_SEALING_KEY: randomBytes(32).toString("base64url"),
  VXP_RELATIONSHIP_KEYS: keySet(),
  VXP_PROOF_KEYS: keySet(),
  VXP_OPERATOR_KEYS: keySet(),
  VXP_API_KEYS: randomBytes(32).toString("base64url"),
  VXP_BACKEND_SECRETS: `whsec_${randomBytes(32).toString("base64")}`,
};

function configuration(issuer: string): object {
  const worded = (id: string, members?: object) => ({ id, wording: { en: id }, ...members });
  return {
    company: { name: "Shop" },
    issuer,
    backend: { url: peers.backend },
    ceilings: { max_per_day: MAX_PER_DAY },
    actions: [
      worded(QUESTION, { kind: "question", options: [worded("confirm"), worded("block")] }),
      worded(PROPOSAL, { kind: "proposal", capability: "order.reschedule" }),
    ],
    capabilities: [worded("order.reschedule")],
    batches: { max_open_per_host: 200 },
    development: { allow_loopback: true },
  };
}

// Miniflare does not say which process it started.
let lastPid: number | undefined;
subscribe("child_process", (message) => {
  const { process: child } = message as { process: { pid?: number } };
  queueMicrotask(() => (lastPid = child.pid));
});

export type Headers = Record<string, string>;

export interface Worker extends AsyncDisposable {
  kind: "product" | "baseline";
  issuer: string;
  /** From starting workerd to its first answer. */
  startMillis: number;
  /** Gives the parsed body of a success, and throws otherwise. */
  call<Body>(method: string, path: string, body?: object, headers?: Headers): Promise<Body>;
  /** Of the whole process, SQLite and HTTP included, to the second. */
  cpuSeconds(): number;
}

function client(issuer: string): Worker["call"] {
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  return (method, path, body, more) => {
    const isForm = body instanceof URLSearchParams;
    const headers = {
      authorization: `Bearer ${secrets.VXP_API_KEYS}`,
      "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
      ...more,
    };
    return new Promise((succeed, fail) => {
      request(issuer + path, { method, headers, agent }, async (response) => {
        const [answer, status = 0] = [await text(response), response.statusCode];
        if (status < 300) succeed(JSON.parse(answer));
        else fail(new Error(`${method} ${path}: ${status} ${answer}`));
      })
        .on("error", fail)
        .end(isForm ? body.toString() : JSON.stringify(body));
    });
  };
}

export async function startWorker(kind: Worker["kind"], countsRows = false): Promise<Worker> {
  const port: number = await freePort();
  const issuer = `http://127.0.0.1:${port}`;
  const { outputFiles } = await build({
    entryPoints: [`tests/bench/workers/${kind}.ts`],
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    external: ["cloudflare:*", "*.wasm"],
    define: { CONFIG: JSON.stringify(configuration(issuer)), COUNTS_ROWS: `${countsRows}` },
    write: false,
  });
  const wasm = join(DIST, "edge.wasm");
  const modules = [
    { type: "ESModule", path: join(DIST, "bench.js"), contents: outputFiles[0]?.text },
    { type: "CompiledWasm", path: wasm, contents: readFileSync(wasm) },
  ] as const;
  const object = (className: string) => ({ className, useSQLite: true });
  const classes = ["Consent", "Customer", "Guard", "Party"];
  const folder = mkdtempSync(join(tmpdir(), "vxp-bench-"));

  const started = performance.now();
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      cf: false,
      compatibilityDate: "2026-10-01",
      modulesRoot: DIST,
      modules: modules.slice(0, kind === "product" ? 2 : 1),
      bindings: secrets,
      durableObjects:
        kind === "product"
          ? Object.fromEntries(classes.map((it) => [`VXP_${it.toUpperCase()}`, object(it)]))
          : { CUSTOMER: object("Customer") },
      resourcePersistencePath: folder,
      // Past Miniflare's own router, whose time both sides would share.
      unsafeDirectSockets: [{ host: "127.0.0.1", port }],
      handleStructuredLogs: () => {},
    }),
  );
  await miniflare.ready;
  await (await fetch(`${issuer}/.well-known/vxp.json`)).arrayBuffer();
  const pid = `${lastPid}`;
  return {
    kind,
    issuer,
    startMillis: performance.now() - started,
    call: client(issuer),
    cpuSeconds: () =>
      execFileSync("ps", ["-o", "time=", "-p", pid], { encoding: "utf8" })
        .split(":")
        .reduce((seconds, part) => seconds * 60 + Number(part), 0),
    async [Symbol.asyncDispose]() {
      await miniflare.dispose();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
