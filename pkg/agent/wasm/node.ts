// The bytes travel inside the script, because a server's bundler moves it away from its other files.

import embedded from "../../wasm/agent_bg.wasm";

export const agentWasm = () => embedded;
