import { buildPackage } from "./lib/build.ts";

await buildPackage();
