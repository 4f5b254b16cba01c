import { resolve } from "node:path";
import { buildPackage } from "./build.ts";

/** Builds the package, and sets up the environment that test files inherit. */
export async function prepareForTests(): Promise<void> {
  await buildPackage();
  // Some tests run `npm start` or `npm pack`, which must not rebuild what the others are reading.
  process.env.VXP_BUILT = "1";
  // Every test file loads Miniflare, and many load Playwright too.
  process.env.NODE_COMPILE_CACHE ??= resolve("target/node-compile-cache");
}
