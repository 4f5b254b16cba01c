// Bundles the package's entries into pkg/dist.

import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" } as const;

export async function bundle(): Promise<void> {
  rmSync("pkg/dist", { recursive: true, force: true });
  mkdirSync("pkg/dist", { recursive: true });

  await build({
    ...common,
    entryPoints: { edge: "pkg/edge/index.ts" },
    outdir: "pkg/dist",
    external: ["cloudflare:*", "*.wasm"],
  });
  copyFileSync("pkg/wasm/edge_bg.wasm", "pkg/dist/edge.wasm");
}
