import { cpSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Makes a static site of a folder's index.html, main.ts and style.css, with the verifier's wasm. */
export async function bundlePage(source: string, outdir: string): Promise<void> {
  await build({
    entryPoints: [join(source, "main.ts"), join(source, "style.css")],
    outdir,
    bundle: true,
    format: "esm",
    logLevel: "warning",
  });
  cpSync(join(source, "index.html"), join(outdir, "index.html"));
  cpSync("pkg/dist/web.wasm", join(outdir, "web.wasm"));
}
