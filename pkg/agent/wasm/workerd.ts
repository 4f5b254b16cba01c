import compiled from "../agent.wasm";

export const agentWasm = () => compiled;
