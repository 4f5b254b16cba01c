// Bundles a project's Worker into a folder, as wrangler would.

import { copyFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Plugin } from "esbuild";
import type { Manifest } from "../manifest.ts";
import { esbuild } from "./tools.ts";

/** Gives the files' names, the script's first. */
export async function bundleWorker(
  { main, define, alias }: Manifest,
  isLocal: boolean,
  folder: string,
): Promise<string[]> {
  const files = new Set(["worker.js"]);
  const wasm: Plugin = {
    name: "wasm",
    setup({ onResolve }) {
      onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
        const name = basename(path);
        copyFileSync(resolve(resolveDir, path), join(folder, name));
        files.add(name);
        return { path: `./${name}`, external: true };
      });
    },
  };
  const mode = JSON.stringify(isLocal ? "development" : "production");
  await esbuild().build({
    entryPoints: [resolve(main)],
    outfile: join(folder, "worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    define: { "process.env.NODE_ENV": mode, ...define },
    alias,
    plugins: [wasm],
    logLevel: "silent",
  });
  return [...files];
}
