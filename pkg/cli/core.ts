// The Rust builds, run in Node, so that the command applies no rule of its own.

import { readFileSync } from "node:fs";
import * as doctor from "../wasm/agent.js";
import * as edge from "../wasm/edge.js";

/** The Worker's own build. */
export function core(): typeof edge {
  edge.initSync({ module: readFileSync(new URL("../edge.wasm", import.meta.url)) });
  return edge;
}

export function examiner(): typeof doctor {
  doctor.initSync({ module: readFileSync(new URL("../agent.wasm", import.meta.url)) });
  return doctor;
}
