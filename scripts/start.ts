// `npm start`: the example companies with their edges, the example agent and the demo's page.

import { buildPackage } from "./lib/build.ts";
import { readOptions, requireFree } from "./lib/demo/options.ts";
import { openState } from "./lib/demo/state.ts";

const { ports, state } = readOptions();
await requireFree(ports);
const secrets = openState(state);
await buildPackage();

// Every write is durable when it is acknowledged, so there is nothing to wait for.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

// The examples import the package, which is there only once it is built.
const { launch } = await import("./lib/demo/launch.ts");
await launch(ports, state, secrets);
