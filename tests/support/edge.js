// The built package in real workerd.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MINUTE, clock, now } from "./clock.js";
import { eventually } from "./eventually.js";
import { newStateFolder } from "./state-folder.js";
import { startWorkerd } from "./workerd.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");
const CLASSES = {
  VXP_CONSENT: "Consent",
  VXP_CUSTOMER: "Customer",
  VXP_GUARD: "Guard",
  VXP_PARTY: "Party",
};

const modules = (config, { consoleModule = "", ...faults }) => ({
  "worker.js": readFileSync(join(import.meta.dirname, "worker.js")),
  "trace.js": readFileSync(join(import.meta.dirname, "trace.js")),
  "setup.js": `export default ${JSON.stringify({ config, ...faults, offsetMs: clock.offsetMs })}`,
  "console.js": consoleModule,
  "edge.js": readFileSync(join(DIST, "edge.js")),
  "edge.wasm": readFileSync(join(DIST, "edge.wasm")),
});

export class Edge {
  /** Every line of the console, across restarts. */
  logs = [];
  stateFolder = newStateFolder("vxp-test-");
  /** If a test sets it, it answers every fetch of the edge's. */
  outboundService;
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
    const variables = Object.entries({ ...this.secrets, ...secrets }).filter(([, value]) => value);
    this.#workerd = await startWorkerd({
      port: this.port,
      flags: faults.tracing ? ["nodejs_als"] : [],
      modules: modules({ ...this.config, ...config }, faults),
      variables: Object.fromEntries(variables),
      classes: CLASSES,
      services: { ...this.serviceBindings, OUTBOUND: this.outboundService },
      stateFolder: this.stateFolder,
      log: (message) => {
        this.logs.push(message);
        if (process.env.VXP_LOGS) console.error(message);
      },
    });
  }

  /** `kill -9` */
  async kill() {
    await this.#workerd?.kill();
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
