import { generateApi } from "./lib/api.ts";
import { buildWasm } from "./lib/wasm.ts";
import { run } from "./lib/process.ts";

// The bindings' declarations come out of the wasm builds.
await buildWasm("web");
await buildWasm("agent");
await buildWasm("edge");
await generateApi();
run("tsc", "--build");
