// Bundles the package's entries into pkg/dist.

import { createHash } from "node:crypto";
import { cpSync, globSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, sep } from "node:path";
import { build, type BuildOptions, type Plugin, transform } from "esbuild";
import { bundlePage } from "./pages.ts";
import { run } from "./process.ts";

const WEB_WASM = "pkg/wasm/web_bg.wasm";
const HOSTED = "www/hosted";
const CONSOLE = "www/console";
const PERSONAL = "www/personal";
const MEDIA_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The elements import their styles as text, which esbuild would leave as it is written. */
const stylesAsText: Plugin = {
  name: "styles-as-text",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    }),
};

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" } as const;
const browser = {
  ...common,
  splitting: true,
  minify: true,
  charset: "utf8",
  loader: { ".wasm": "binary" },
  plugins: [stylesAsText],
} satisfies BuildOptions;

/** The entries that these folders of pkg/ hold, each under its folder's name. */
function entries(folders: string) {
  return globSync(`pkg/${folders}/index.ts`).map((file) => ({
    in: file,
    out: basename(dirname(file)),
  }));
}

/** One copy per export condition. They differ in how they find the wasm: pkg/shared/locate. */
async function bundleBrowserBuild(): Promise<void> {
  const options = { ...browser, entryPoints: entries("{verify,consent}") };
  await build({ ...options, outdir: "pkg/dist" });
  for (const condition of ["development", "node", "workerd"]) {
    await build({
      ...options,
      conditions: [condition],
      external: ["node:*", "../web.wasm"],
      outdir: `pkg/dist/${condition}`,
    });
  }
  cpSync(WEB_WASM, "pkg/dist/web.wasm");
}

function asset(path: string, bytes: Uint8Array, folder = HOSTED) {
  const type = MEDIA_TYPES[extname(path)];
  if (!type) throw new Error(`${path}: add its media type to scripts/lib/bundle.ts`);
  const etag = `"${createHash("sha256").update(bytes).digest("base64url")}"`;
  const name = relative(folder, path).replaceAll(sep, "/");
  return [name, { type, etag, base64: Buffer.from(bytes).toString("base64") }] as const;
}

/** What the edge serves: the consent entry with its wasm, and www/hosted. */
export async function hostedAssets() {
  const files = globSync(`${HOSTED}/**`).filter((file) => statSync(file).isFile());
  const scripts = files
    .filter((file) => file.endsWith(".ts"))
    .map((file) => ({ in: file, out: relative(HOSTED, file).replace(/\.ts$/, "") }));
  const { outputFiles } = await build({
    ...browser,
    entryPoints: [...entries("consent"), ...scripts],
    alias: { "vxp-relationship/consent": "./pkg/consent/index.ts" },
    outdir: HOSTED,
    write: false,
  });
  return Object.fromEntries([
    ...outputFiles.map(({ path, contents }) => asset(path, contents)),
    ...files.filter((file) => !file.endsWith(".ts")).map((file) => asset(file, readFileSync(file))),
    asset(join(HOSTED, "web.wasm"), readFileSync(WEB_WASM)),
  ]);
}

async function bundleEdge(): Promise<void> {
  await build({
    ...common,
    entryPoints: entries("edge"),
    outdir: "pkg/dist",
    external: ["cloudflare:*", "*.wasm"],
    inject: ["pkg/edge/microtask.ts"],
    define: { HOSTED_ASSETS: JSON.stringify(await hostedAssets()) },
  });
  cpSync("pkg/wasm/edge_bg.wasm", "pkg/dist/edge.wasm");
}

/** Bundles the entries that have no wasm of their own. */
function bundlePlainEntries(): Promise<unknown> {
  return build({
    ...common,
    entryPoints: entries("{company,react}"),
    outdir: "pkg/dist",
    packages: "external",
  });
}

/** Bundles the console's server, with its page's files inside it. */
async function bundleConsole(): Promise<void> {
  const { outputFiles } = await build({
    ...browser,
    entryPoints: [`${CONSOLE}/main.tsx`, `${CONSOLE}/style.css`],
    plugins: [],
    tsconfig: "scripts/tsconfig/console.json",
    outdir: CONSOLE,
    write: false,
  });
  const assets = Object.fromEntries([
    ...outputFiles.map(({ path, contents }) => asset(path, contents, CONSOLE)),
    asset(join(CONSOLE, "web.wasm"), readFileSync(WEB_WASM), CONSOLE),
  ]);
  await build({
    ...common,
    entryPoints: entries("console"),
    outdir: "pkg/dist",
    external: ["jose", "oauth4webapi"],
    define: { CONSOLE_ASSETS: JSON.stringify(assets) },
  });
}

/**
 * Bundles the command beside the other Node entries, so that it finds the wasm as they do, and the
 * Workers that `vxp serve` runs.
 */
async function bundleCommand(): Promise<void> {
  await build({
    ...common,
    entryPoints: ["pkg/cli/main.ts"],
    outfile: "pkg/dist/node/vxp.js",
    platform: "node",
    external: [
      "dotenv",
      "standardwebhooks",
      "vxp-relationship/agent",
      "vxp-relationship/console",
      "vxp-relationship/verify",
    ],
  });
  await build({
    ...common,
    entryPoints: globSync("pkg/serve/*.ts"),
    outdir: "pkg/dist/serve",
    external: ["node:*"],
  });
}

/**
 * Bundles the agent, which is for servers only. It imports the package's own `/verify`, and so shares
 * its key cache.
 */
async function bundleAgent(): Promise<void> {
  for (const condition of ["node", "workerd"]) {
    await build({
      ...common,
      entryPoints: entries("agent"),
      conditions: [condition],
      outdir: `pkg/dist/${condition}`,
      packages: "external",
      platform: condition === "node" ? "node" : "browser",
      loader: { ".wasm": "binary" },
      external: ["../agent.wasm"],
    });
  }
  cpSync("pkg/wasm/agent_bg.wasm", "pkg/dist/agent.wasm");
}

/** Bundles the MCP endpoint, and the personal agent with its page's files inside it. */
async function bundleAssistantEntries(): Promise<void> {
  const { outputFiles } = await build({
    ...browser,
    entryPoints: [`${PERSONAL}/main.ts`, `${PERSONAL}/style.css`],
    plugins: [],
    outdir: PERSONAL,
    write: false,
  });
  const assets = Object.fromEntries([
    ...outputFiles.map(({ path, contents }) => asset(path, contents, PERSONAL)),
    asset(join(PERSONAL, "index.html"), readFileSync(join(PERSONAL, "index.html")), PERSONAL),
    asset(join(PERSONAL, "web.wasm"), readFileSync(WEB_WASM), PERSONAL),
  ]);
  await build({
    ...common,
    entryPoints: entries("{mcp,personal}"),
    outdir: "pkg/dist",
    external: ["@modelcontextprotocol/server", "cloudflare:*", "jose", "vxp-relationship", "zod"],
    define: { PERSONAL_ASSETS: JSON.stringify(assets) },
  });
}

function declareTypes(): void {
  run("tsc", "--project", "scripts/tsconfig/declarations.json");
  for (const file of globSync("pkg/wasm/{edge,web}.d.ts")) {
    cpSync(file, join("pkg/dist/types/wasm", basename(file)));
  }
}

export async function bundle(): Promise<void> {
  rmSync("pkg/dist", { recursive: true, force: true });
  await bundleBrowserBuild();
  await bundleEdge();
  await bundlePlainEntries();
  await bundleConsole();
  await bundleAgent();
  await bundleAssistantEntries();
  await bundleCommand();
  await bundlePage("www/verify", "pkg/dist/verify-page");
  declareTypes();
}
