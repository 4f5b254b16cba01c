// `npm start`: the example companies with their edges, the example agent and the demo's page.

import { buildPackage } from "./lib/build.ts";
import { readOptions, requireFree } from "./lib/demo/options.ts";
import { openState } from "./lib/demo/state.ts";

const options = readOptions();
await requireFree(options.ports);
const secrets = openState(options.state);
await buildPackage();

// Every write is durable when it is acknowledged, so there is nothing to wait for.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

// The examples import the package, which is there only once it is built.
const { launch } = await import("./lib/demo/launch.ts");
await launch(options, secrets);
