// Each runtime gives `{agent, url, restart(), close()}`, with the package as it resolves there.

import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { build } from "esbuild";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { createAgent, memoryStorage, postgresStorage, sqliteStorage } from "vxp-relationship/agent";
import { freePort, serve } from "../support/server.js";
import { temporaryFolder } from "../support/state-folder.js";
import { startPostgres } from "./postgres.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");
const PATH = "/my/agent";

/** `open` gives the storage, at each start. */
export async function inNode(open = memoryStorage, options = {}) {
  const { url, close } = await serve((request) => running.agent.fetch(request));
  const running = {
    url: url + PATH,
    close,
    restart() {
      const usual = { url: running.url, name: "Test Agent", storage: open() };
      running.agent = createAgent({ ...usual, ...options });
    },
  };
  running.restart();
  return running;
}

function inMemory() {
  const storage = memoryStorage();
  return inNode(() => storage);
}

function onSqlite() {
  const file = join(temporaryFolder(), "agent.sqlite");
  return inNode(() => sqliteStorage(new DatabaseSync(file)));
}

async function onPostgres() {
  const server = await startPostgres();
  const running = await inNode(() => postgresStorage(server.newPool()));
  const { close } = running;
  return Object.assign(running, { close: () => close().then(server.close) });
}

/** A storage that was written for version 0.1, which had no `scan`. */
function withoutScan() {
  const { get, list, commit } = memoryStorage();
  return inNode(() => ({ get, commit, list: (prefix, limit) => list(prefix, limit).toReversed() }));
}

async function inWorkerd() {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "worker.js")],
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["*.wasm", "cloudflare:*"],
    write: false,
  });
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const options = convertV4MiniflareOptions({
    host: "127.0.0.1",
    port,
    cf: false,
    compatibilityDate: "2026-12-01",
    modulesRoot: DIST,
    modules: [
      { type: "ESModule", path: join(DIST, "workerd/test.js"), contents: outputFiles[0].text },
      { type: "CompiledWasm", path: join(DIST, "web.wasm") },
      { type: "CompiledWasm", path: join(DIST, "agent.wasm") },
    ],
    bindings: { AGENT_URL: origin + PATH },
    durableObjects: { HOLDER: { className: "Holder", useSQLite: true } },
    resourcePersistencePath: temporaryFolder(),
  });
  let worker = new Miniflare(options);
  await worker.ready;

  async function call(...body) {
    const init = { method: "POST", body: JSON.stringify(body), headers: { connection: "close" } };
    const { value, error } = await (await fetch(`${origin}/__call`, init)).json();
    if (error) throw Object.assign(new Error(), error);
    return value;
  }
  return {
    url: origin + PATH,
    agent: new Proxy({}, { get: (_, method) => call.bind(null, method) }),
    close: () => worker.dispose(),
    async restart() {
      await worker.dispose();
      worker = new Miniflare(options);
      await worker.ready;
    },
  };
}

export const DEPLOYED = { "Node with SQLite": onSqlite, "a Durable Object": inWorkerd };
export const RUNTIMES = {
  "Node with memory": inMemory,
  "Node with PostgreSQL": onPostgres,
  "Node with a storage that cannot scan": withoutScan,
  ...DEPLOYED,
};
