// The tests' Worker entry: what a company writes, plus routes that move its clock, ring an alarm,
// cause a panic, and call an object as a Worker in another isolate would.
// The harness supplies edge.js, the built package, and setup.js.

import * as edge from "./edge.js";
import setup from "./setup.js";

let { offsetMs } = setup;
const realNow = Date.now;
Date.now = () => realNow() + offsetMs;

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

/** An alarm that is set two seconds ahead still fires after two real seconds. */
const withRealAlarms = (Base) =>
  class extends Base {
    constructor(state, env) {
      const { storage } = state;
      const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
      storage.getAlarm = () => get().then((at) => at && at + offsetMs);
      storage.setAlarm = (at) => set(Math.max(1, Number(at) - offsetMs));
      if (setup.panickingScan) panicAtScans(storage.sql);
      super(state, env);
    }

    ask(name, ...rest) {
      if (setup.failingCalls?.includes(name)) throw new Error(`The test fails ${name}`);
      return super.ask(name, ...rest);
    }

    ring() {
      return this.alarm();
    }
  };

export const Consent = withRealAlarms(edge.Consent);
export const Customer = withRealAlarms(edge.Customer);
export const Guard = withRealAlarms(edge.Guard);
export const Party = withRealAlarms(edge.Party);

const handler = edge.createEdge(setup.config);

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    console.log("another wasm instance");
  }
};

const wake = (env, { binding, id }) => env[binding].get(env[binding].idFromString(id)).ring();
const ask = (env, { name, message }) => env.VXP_CUSTOMER.getByName("asked").ask(name, message);

export default {
  async fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (pathname === "/__clock") offsetMs = await request.json();
    else if (pathname === "/__wake") await wake(env, await request.json());
    else if (pathname === "/__panic") return handler.fetch(panickingRequest(request), env, context);
    else if (pathname === "/__ask") return new Response(await ask(env, await request.json()));
    else return handler.fetch(request, env, context);
    return new Response();
  },
};
