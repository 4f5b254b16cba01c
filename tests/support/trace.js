// Inside the tests' Worker: which objects a request calls, and how many of the calls follow one another.
//
// Answers are held back until every call under way has one, and are then given all at once. So calls
// that run side by side fall into one round however fast each is, and a call that needs another's
// answer falls into a later round.

import { AsyncLocalStorage } from "node:async_hooks";

const BINDINGS = ["VXP_CONSENT", "VXP_CUSTOMER", "VXP_GUARD", "VXP_PARTY"];
const current = new AsyncLocalStorage();
const watched = new WeakSet();

class Trace {
  /** The sum of each round's longest call. A call counts one, plus the hops of the object's own calls. */
  hops = 0;
  /** `{object, call}` for each call. */
  calls = [];
  #round;

  async ask(stub, object, call, message) {
    this.calls.push({ object, call });
    this.#round ??= { open: 0, longest: 0, ...Promise.withResolvers() };
    const round = this.#round;
    round.open++;
    try {
      const { result, hops, calls } = await stub.askTraced(call, message);
      round.longest = Math.max(round.longest, 1 + hops);
      this.calls.push(...calls);
      return result;
    } finally {
      if (--round.open === 0) {
        this.#round = undefined;
        this.hops += round.longest;
        round.resolve();
      }
      await round.promise;
    }
  }
}

/** It changes the namespaces in place, because the edge's caches last only as long as its `env`. */
function watch(env) {
  for (const binding of BINDINGS) {
    const namespace = env[binding];
    if (watched.has(namespace)) continue;
    watched.add(namespace);
    const getByName = namespace.getByName.bind(namespace);
    namespace.getByName = (name) => {
      const [stub, trace] = [getByName(name), current.getStore()];
      if (!trace) return stub;
      return { ask: (call, message) => trace.ask(stub, `${binding} ${name}`, call, message) };
    };
  }
}

/** Does the work, and gives `{result, hops, calls}`. */
export async function traced(env, work) {
  watch(env);
  const trace = new Trace();
  const result = await current.run(trace, work);
  return { result, hops: trace.hops, calls: [...trace.calls] };
}
