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
export const { Consent, Guard, Party } = edge;

const handler = edge.createEdge(CONFIG);

export default {
  fetch: (request: Request, env: object, context: ExecutionContext) =>
    request.url.endsWith("/gauges")
      ? Response.json({ memoryBytes: memory?.buffer.byteLength, rowsWritten })
      : handler.fetch(request, env, context),
};
