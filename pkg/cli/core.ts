// The Worker's own build, run in Node, so that the command applies no rule of its own.

import { readFileSync } from "node:fs";
import * as edge from "../wasm/edge.js";

export function core(): typeof edge {
  edge.initSync({ module: readFileSync(new URL("../edge.wasm", import.meta.url)) });
  return edge;
}
