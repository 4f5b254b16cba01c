import { readFileSync } from "node:fs";

export const agentWasm = () => readFileSync(new URL("../agent.wasm", import.meta.url));
