// Compiles the wasm modules, each to pkg/wasm/NAME.js and pkg/wasm/NAME_bg.wasm.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.ts";
import { outputOf, run } from "./process.ts";

export const TARGET = "wasm32-unknown-unknown";

/**
 * The crates that one run of Cargo builds, by their modules' names. The servers' two share one
 * compilation of the core. The browser's is apart, so that it gets none of the company's features.
 */
const BUILDS = {
  browser: { web: "browser" },
  servers: { edge: "worker", agent: "node" },
};

/**
 * Both drop the functions' names. A server's module has many copies of each generic function, which
 * compress well once they lie side by side.
 */
const SHRINKING = { browser: "-Oz", servers: "--reorder-functions-by-name" };

/** Panic messages would otherwise carry the builder's folders to every user. */
function withoutLocalPaths(): string[] {
  const flag = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`;
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify([flag])}`];
}

function installTarget(): void {
  run("cargo", "--version");
  if (!existsSync(outputOf("rustc", "--print", "target-libdir", "--target", TARGET))) {
    run("rustup", "target", "add", TARGET);
  }
}

/** Brings this module up to date, with any that is built in the same run. */
export async function buildWasm(name: "web" | "edge" | "agent"): Promise<void> {
  const build = name === "web" ? "browser" : "servers";
  const modules = Object.entries(BUILDS[build]);
  const crates = modules.map(([, crate]) => crate);
  const profile = process.env.VXP_BUILD === "quick" ? "quick" : "release";
  const folders = [...crates, "webcrypto", "bindgen", ...(build === "servers" ? ["service"] : [])];
  const inputs = ["Cargo.*", "src/**", `crates/{${folders}}/**`, "scripts/lib/wasm.ts"];
  await unlessFresh({ stamp: `pkg/wasm/${build}.stamp`, inputs, settings: profile }, () => {
    installTarget();
    const packages = crates.flatMap((crate) => ["--package", `vxp-${crate}`]);
    const flags = profile === "release" ? withoutLocalPaths() : [];
    run("cargo", "build", ...packages, "--profile", profile, "--target", TARGET, ...flags);
    const folder = join(process.env.CARGO_TARGET_DIR ?? "target", TARGET, profile);
    for (const [module, crate] of modules) {
      const compiled = join(folder, `vxp_${crate}.wasm`);
      run(
        "cargo",
        "run",
        "--quiet",
        "--package",
        "vxp-bindgen",
        "--",
        compiled,
        "pkg/wasm",
        module,
      );
      const bound = `pkg/wasm/${module}_bg.wasm`;
      if (profile === "release") run("wasm-opt", SHRINKING[build], bound, "-o", bound);
    }
  });
}
