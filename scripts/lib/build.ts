import { cpSync } from "node:fs";
import { OPENAPI_DOCUMENT, generateApi } from "./api.ts";
import { bundle } from "./bundle.ts";
import { unlessFresh } from "./fresh.ts";
import { buildWasm } from "./wasm.ts";

/** Brings pkg/dist up to date, unless this process was started by one that has done so. */
export async function buildPackage(): Promise<void> {
  if (process.env.VXP_BUILT) return;
  await buildWasm("web");
  await buildWasm("edge");
  await generateApi();
  const inputs = [
    "pkg/!(dist)/**",
    "www/**",
    "scripts/lib/bundle.ts",
    "scripts/tsconfig/*.json",
    "package*.json",
  ];
  await unlessFresh({ stamp: "pkg/dist/.stamp", inputs }, bundle);
  cpSync(OPENAPI_DOCUMENT, "pkg/dist/openapi.json");
}
