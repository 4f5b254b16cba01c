// The package as a company deploys it, with a route that reports its memory and its writes.

import * as edge from "vxp-relationship/edge";

declare const CONFIG: object;
/** Counting costs time, so the timed runs leave it off. */
declare const COUNTS_ROWS: boolean;

let memory: WebAssembly.Memory | undefined;
let rowsWritten = 0;

Object.assign(WebAssembly, {
  Instance: class extends WebAssembly.Instance {
    constructor(module: WebAssembly.Module, imports?: WebAssembly.Imports) {
      super(module, imports);
      memory = this.exports.memory as WebAssembly.Memory;
    }
  },
});

function countWrites({ storage }: DurableObjectState): void {
  const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)];
  Object.assign(storage.sql, {
    exec(query: string, ...bindings: unknown[]) {
      const cursor = exec(query, ...bindings);
      rowsWritten += cursor.rowsWritten;
      return cursor;
    },
  });
  // Cloudflare bills an alarm as one row.
  storage.setAlarm = (at) => {
    rowsWritten += 1;
    return setAlarm(at);
  };
}

export class Customer extends edge.Customer {
  constructor(state: DurableObjectState, env: object) {
    if (COUNTS_ROWS) countWrites(state);
    super(state, env);
  }
}

/** The index's shards are among these. */
export class Guard extends edge.Guard {
  constructor(state: DurableObjectState, env: object) {
    if (COUNTS_ROWS) countWrites(state);
    super(state, env);
  }
}
export const { Consent, Party } = edge;

/** Hands a shard an update, as a customer's object does. */
async function updateIndex(request: Request, env: object): Promise<Response> {
  const call = (await request.json()) as { shard: number };
  const { VXP_GUARD } = env as { VXP_GUARD: DurableObjectNamespace<Guard> };
  return new Response(
    await VXP_GUARD.getByName(`index ${call.shard}`).ask("Update", JSON.stringify({ call })),
  );
}

const handler = edge.createEdge(CONFIG);

export default {
  fetch(request: Request, env: object, context: ExecutionContext) {
    if (request.url.endsWith("/gauges"))
      return Response.json({ memoryBytes: memory?.buffer.byteLength, rowsWritten });
    if (request.url.endsWith("/index")) return updateIndex(request, env);
    return handler.fetch(request, env, context);
  },
};
