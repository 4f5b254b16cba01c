// The tests' Worker entry: what a company writes, plus routes that move its clock, ring an alarm,
// cause a panic or a termination, and call an object as a Worker in another isolate would.
// The harness supplies edge.js, the built package, and setup.js.

import * as edge from "./edge.js";
import setup from "./setup.js";

const tracer = setup.tracing && (await import("./trace.js"));

let { offsetMs } = setup;
const realNow = Date.now;
/** The real time at which the clock stands, while an alarm's handler runs. */
let standsAt;
let lastReading = 0;
Date.now = () => (lastReading = standsAt ?? realNow()) + offsetMs;

// workerd signs without letting another request in, but does not promise to. This makes it wait.
if (setup.signingGate) {
  const sign = crypto.subtle.sign.bind(crypto.subtle);
  crypto.subtle.sign = (...args) => fetch(setup.signingGate).then(() => sign(...args));
}

// No input panics. A length that no memory can hold does, so the faults below lie about one.
const IMPOSSIBLE_LENGTH = 2 ** 32 - 1;

function panicAtScans(sql) {
  const exec = sql.exec.bind(sql);
  const lie = { toArray: () => ({ 0: { key: "", value: "" }, length: IMPOSSIBLE_LENGTH }) };
  sql.exec = (query, ...bindings) =>
    bindings[0] === setup.panickingScan ? lie : exec(query, ...bindings);
}

function panickingRequest({ headers }) {
  const lengths = [1];
  const get = () => lengths.pop() ?? IMPOSSIBLE_LENGTH;
  const body = ReadableStream.from([Object.defineProperty(new Uint8Array(1), "length", { get })]);
  return new Request(`${setup.config.issuer}/oauth/token`, { method: "POST", headers, body });
}

function failMigrations(sql) {
  const exec = sql.exec.bind(sql);
  sql.exec = (query, ...bindings) =>
    exec(query.includes("CREATE TABLE") ? "CREATE TABLE halfway (x); FAIL" : query, ...bindings);
}

let alarmsToTerminate = setup.terminatedAlarms ?? 0;
let alarmsToPanic = setup.panickingAlarms ?? 0;

/**
 * Alarms as Cloudflare has them, where local workerd is more forgiving. In a handler the clock
 * stands at the scheduled time, and setting the alarm to that time does nothing. The platform's six
 * retries are cut to none after an exception, and one after a termination.
 *
 * Moving the clock moves no alarm: one that is set two seconds ahead rings after two real seconds.
 */
const withPlatformAlarms = (Base) =>
  class extends Base {
    #ringingFor;

    constructor(state, env) {
      const { storage } = state;
      const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
      super(state, env);
      storage.getAlarm = () => get().then((at) => at && at + offsetMs);
      storage.setAlarm = (at) => {
        const realAt = Math.max(1, Number(at) - offsetMs);
        if (realAt <= this.#ringingFor) return Promise.resolve();
        return set(Math.min(realAt, realNow() + (setup.maxAlarmDelayMs ?? Infinity)));
      };
      if (setup.panickingScan) panicAtScans(storage.sql);
      if (setup.failingMigration) failMigrations(storage.sql);
    }

    ask(name, ...rest) {
      standsAt = undefined;
      if (setup.failingCalls?.includes(name)) throw new Error(`The test fails ${name}`);
      return super.ask(name, ...rest);
    }

    askTraced(name, message) {
      return tracer.traced(this.env, () => this.ask(name, message));
    }

    async alarm(info) {
      if (info.retryCount > 1) return;
      if (alarmsToTerminate-- > 0) this.#terminateInWasm();
      if (alarmsToPanic-- > 0) this.#panicOutsideTransaction();
      // An alarm that was missed while workerd was down counts as scheduled for now.
      const scheduled = realNow() - info.scheduledTime < 1000 ? info.scheduledTime : realNow();
      standsAt = this.#ringingFor = Math.max(scheduled, lastReading);
      try {
        await super.alarm(info);
      } catch (error) {
        console.error(`an alarm is lost: ${error}`);
      } finally {
        standsAt = this.#ringingFor = undefined;
      }
    }

    ring() {
      return super.alarm();
    }

    /** As the CPU limit does: no `finally` runs, and waiting microtasks are dropped. */
    async terminate({ when, name, message }) {
      if (when === "running") this.#terminateInWasm();
      const answer = this.ask(name, message);
      if (when === "queued") this.ctx.abort();
      await answer;
    }

    #terminateInWasm() {
      this.ctx.storage.sql.exec = () => this.ctx.abort();
    }

    /** An exception where the edge expects none unwinds the wasm, as a trap does. */
    #panicOutsideTransaction() {
      const { storage } = this.ctx;
      let reads = 0;
      const get = () => {
        // The class reads it first, and then the wasm.
        if (++reads === 2) throw new WebAssembly.RuntimeError("unreachable");
        return storage;
      };
      Object.defineProperty(this.ctx, "storage", { get });
    }
  };

export const Consent = withPlatformAlarms(edge.Consent);
export const Customer = withPlatformAlarms(edge.Customer);
export const Guard = withPlatformAlarms(edge.Guard);
export const Party = withPlatformAlarms(edge.Party);

const { withConsole = (it) => it } = await import("./console.js");
const handler = withConsole(edge.createEdge(setup.config), setup.config);

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    console.log("another wasm instance");
  }
};

const wake = (env, { binding, id }) => env[binding].get(env[binding].idFromString(id)).ring();
const ask = (env, { name, message }) => env.VXP_CUSTOMER.getByName("asked").ask(name, message);
const terminate = (env, how) => env.VXP_CUSTOMER.getByName("terminated").terminate(how);

async function fetchTraced(request, env, context) {
  const { result, ...trace } = await tracer.traced(env, () => handler.fetch(request, env, context));
  const response = new Response(result.body, result);
  response.headers.set("x-trace", JSON.stringify(trace));
  return response;
}

/** workerd has no jurisdictions. As on Cloudflare, a name leads to another object in each. */
function addJurisdictions(env) {
  Object.getPrototypeOf(env.VXP_CUSTOMER).jurisdiction = function (place) {
    console.log(`an object in ${place}`);
    return { getByName: (name) => this.getByName(`${place}/${name}`) };
  };
}

/** Cloudflare always gives the visitor's address. A test may have named another one. */
function withVisitor(incoming) {
  const request = new Request(incoming);
  if (!request.headers.has("cf-connecting-ip"))
    request.headers.set("cf-connecting-ip", "127.0.0.1");
  return request;
}

export default {
  async fetch(incoming, env, context) {
    const request = withVisitor(incoming);
    addJurisdictions(env);
    standsAt = undefined;
    const { pathname } = new URL(request.url);
    if (pathname === "/__clock") offsetMs = await request.json();
    else if (pathname === "/__wake") await wake(env, await request.json());
    else if (pathname === "/__terminate") await terminate(env, await request.json());
    else if (pathname === "/__panic") return handler.fetch(panickingRequest(request), env, context);
    else if (pathname === "/__ask") return new Response(await ask(env, await request.json()));
    else if (tracer) return fetchTraced(request, env, context);
    else return handler.fetch(request, env, context);
    return new Response();
  },
};
