// Runs a Worker in workerd, as its wrangler.toml describes it.

import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { fail } from "../cli.ts";
import { HOST } from "./options.ts";

type Manifest = {
  name: string;
  main: string;
  compatibility_date: string;
  compatibility_flags: string[];
  durable_objects: { bindings: { name: string; class_name: string }[] };
};

interface Worker {
  wranglerToml: string;
  port: number;
  /** The folder of its Durable Objects. */
  storage: string;
  variables: Record<string, string>;
  /** Members that replace those of the vxp.config.json that it imports. */
  overrides?: object;
}

async function modulesOf(main: string, overrides: object = {}) {
  const wasm = new Map<string, Uint8Array<ArrayBuffer>>();
  const imports: Plugin = {
    name: "imports",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
        wasm.set(basename(path), readFileSync(resolve(resolveDir, path)));
        return { path: `./${basename(path)}`, external: true };
      });
      onLoad({ filter: /vxp\.config\.json$/ }, async ({ path }) => {
        const { default: config } = await import(pathToFileURL(path).href, {
          with: { type: "json" },
        });
        return { contents: JSON.stringify({ ...config, ...overrides }), loader: "json" };
      });
    },
  };
  const { outputFiles } = await build({
    entryPoints: [resolve(main)],
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    external: ["cloudflare:*"],
    plugins: [imports],
    write: false,
  });
  return [
    ...outputFiles.map(({ text }) => ({
      type: "ESModule" as const,
      path: "worker.js",
      contents: text,
    })),
    ...[...wasm].map(([path, contents]) => ({ type: "CompiledWasm" as const, path, contents })),
  ];
}

/** Miniflare ends workerd when this process exits. */
export async function startWorker(worker: Worker): Promise<void> {
  const manifest = parse(readFileSync(worker.wranglerToml, "utf8")) as Manifest;
  const objects = manifest.durable_objects.bindings.map(({ name, class_name }) => [
    name,
    { className: class_name, useSQLite: true },
  ]);
  const options = convertV4MiniflareOptions({
    name: manifest.name,
    modules: await modulesOf(join(dirname(worker.wranglerToml), manifest.main), worker.overrides),
    compatibilityDate: manifest.compatibility_date,
    compatibilityFlags: manifest.compatibility_flags,
    durableObjects: Object.fromEntries(objects),
    bindings: worker.variables,
    resourcePersistencePath: worker.storage,
    host: HOST,
    port: worker.port,
    cf: false,
  });
  // By then workerd has printed the cause, such as a mistake in the configuration.
  await new Miniflare(options).ready.catch((error) =>
    fail(`${manifest.name} did not start (${error.code}).`),
  );
}
