// The Rust rules, run in Node, so that the command applies no rule of its own.

import { readFileSync } from "node:fs";
import * as rules from "../wasm/agent.js";

export function core(): typeof rules {
  rules.initSync({ module: readFileSync(new URL("../agent.wasm", import.meta.url)) });
  return rules;
}
