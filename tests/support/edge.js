// The built package in real workerd.

import { subscribe } from "node:diagnostics_channel";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { MINUTE, clock, now } from "./clock.js";
import { eventually } from "./eventually.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");
const CLASSES = ["Consent", "Customer", "Guard", "Party"];

// Miniflare does not say which process it started.
let lastChild;
subscribe("child_process", ({ process }) => (lastChild = process));

function modules(config, { consoleModule = "", ...faults }) {
  const setup = `export default ${JSON.stringify({ config, ...faults, offsetMs: clock.offsetMs })}`;
  return [
    ["ESModule", "worker.js", readFileSync(join(import.meta.dirname, "worker.js"), "utf8")],
    ["ESModule", "trace.js", readFileSync(join(import.meta.dirname, "trace.js"), "utf8")],
    ["ESModule", "setup.js", setup],
    ["ESModule", "console.js", consoleModule],
    ["ESModule", "edge.js", readFileSync(join(DIST, "edge.js"), "utf8")],
    ["CompiledWasm", "edge.wasm", readFileSync(join(DIST, "edge.wasm"))],
  ].map(([type, name, contents]) => ({ type, path: join(DIST, name), contents }));
}

export class Edge {
  /** Every line of the console, across restarts. */
  logs = [];
  stateFolder = mkdtempSync(join(tmpdir(), "vxp-test-"));
  /** If a test sets it, it answers every fetch of the edge's. */
  outboundService;
  #miniflare;
  #workerd;

  constructor({ port, config, secrets, serviceBindings }) {
    Object.assign(this, { port, config, secrets, serviceBindings });
    this.origin = `http://127.0.0.1:${port}`;
    this.issuer = config.issuer;
    this.endpoint = `${config.issuer}/vxp`;
  }

  /**
   * Starts on the same port and state. For this run, `config` and `secrets` replace top-level
   * members, every signature waits for a fetch of the URL `signingGate`, objects throw at the
   * calls named in `failingCalls`, and they panic in a scan that starts at the key `panickingScan`.
   * The first `terminatedAlarms` are terminated, the first `panickingAlarms` trap, no alarm waits
   * longer than `maxAlarmDelayMs`, and with `failingMigration` a migration stops halfway.
   * With `tracing`, each answer says which objects were called: see trace.js.
   * `consoleModule` is the bundled `/console` entry, for a configuration that has a `console`.
   */
  async start({ config, secrets, ...faults } = {}) {
    const bindings = Object.entries({ ...this.secrets, ...secrets }).filter(([, value]) => value);
    this.#miniflare = new Miniflare(
      convertV4MiniflareOptions({
        host: "127.0.0.1",
        port: this.port,
        cf: false,
        compatibilityDate: "2026-10-01",
        compatibilityFlags: faults.tracing ? ["nodejs_als"] : [],
        modulesRoot: DIST,
        modules: modules({ ...this.config, ...config }, faults),
        bindings: Object.fromEntries(bindings),
        serviceBindings: this.serviceBindings,
        outboundService: this.outboundService,
        durableObjects: Object.fromEntries(
          CLASSES.map((className) => [
            `VXP_${className.toUpperCase()}`,
            { className, useSQLite: true },
          ]),
        ),
        resourcePersistencePath: this.stateFolder,
        handleStructuredLogs: ({ message }) => {
          this.logs.push(message);
          if (process.env.VXP_LOGS) console.error(message);
        },
      }),
    );
    await this.#miniflare.ready;
    this.#workerd = lastChild;
  }

  /** `kill -9` */
  async kill() {
    const [miniflare, workerd] = [this.#miniflare, this.#workerd];
    this.#miniflare = this.#workerd = undefined;
    workerd?.kill("SIGKILL");
    // Disposing repeats the error of a failed start, which `start` has already thrown.
    await miniflare?.dispose().catch(() => {});
  }

  async restart(changes) {
    await this.kill();
    await this.start(changes);
  }

  /** Moves this edge and this process forward. Alarms that are already set keep their real time. */
  async advance(seconds) {
    clock.offsetMs += seconds * 1000;
    await fetch(`${this.origin}/__clock`, { method: "PUT", body: String(clock.offsetMs) });
  }

  /** Moves to the start of a later ten minutes, so that a rate limit's count stays in one window. */
  newWindow() {
    return this.advance(20 * MINUTE - (now() % (10 * MINUTE)));
  }

  /** Waits for a line of the log that has all these texts, and gives it. */
  logged(...texts) {
    return eventually(() => this.logs.find((line) => texts.every((text) => line.includes(text))));
  }

  async close() {
    await this.kill();
    rmSync(this.stateFolder, { recursive: true, force: true });
  }
}
