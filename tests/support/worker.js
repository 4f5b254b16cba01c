// The tests' Worker entry: what a company writes, plus a clock that `PUT /__clock` moves and an
// alarm that `POST /__wake` rings.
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

/** An alarm that is set two seconds ahead still fires after two real seconds. */
const withRealAlarms = (Base) =>
  class extends Base {
    constructor(state, env) {
      const { storage } = state;
      const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
      storage.getAlarm = () => get().then((at) => at && at + offsetMs);
      storage.setAlarm = (at) => set(Math.max(1, Number(at) - offsetMs));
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

const wake = (env, { binding, id }) => env[binding].get(env[binding].idFromString(id)).ring();

export default {
  async fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (pathname === "/__clock") offsetMs = await request.json();
    else if (pathname === "/__wake") await wake(env, await request.json());
    else return handler.fetch(request, env, context);
    return new Response();
  },
};
