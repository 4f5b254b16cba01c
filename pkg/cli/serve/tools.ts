// What only `vxp serve`, `vxp backup` and `vxp restore` need. The other commands run without it.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

function installed(name: string): unknown {
  try {
    return require(name);
  } catch (cause) {
    throw new Error(`it needs ${name}, which "npm install wrangler" brings`, { cause });
  }
}

export const esbuild = () => installed("esbuild") as typeof import("esbuild");

export const workerdProgram = () => (installed("workerd") as { default: string }).default;

export function sqlite(): typeof import("node:sqlite") {
  const module = process.getBuiltinModule?.("node:sqlite");
  if (!module?.backup) throw new Error(`it needs Node 22.16 or later, not ${process.version}`);
  return module;
}
