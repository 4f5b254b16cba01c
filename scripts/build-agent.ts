// What examples/agent/wrangler.toml needs before it deploys.

import { buildPackage } from "./lib/build.ts";
import { bundlePage } from "./lib/pages.ts";

await buildPackage();
await bundlePage("examples/agent/page", "examples/agent/dist");
