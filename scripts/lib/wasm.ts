// Compiles the wasm modules, each to pkg/wasm/NAME.js and pkg/wasm/NAME_bg.wasm.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.ts";
import { outputOf, run } from "./process.ts";

export const TARGET = "wasm32-unknown-unknown";

/**
 * The runs of Cargo, each with its crates by their modules' names. The servers' two share one
 * compilation of the core. The browser's is apart, so that it gets none of the company's features.
 * With one profile, each run's flags would make Cargo compile the other's dependencies again.
 *
 * wasm-opt drops the functions' names. A flag's comment says what it saves of the gzipped module.
 */
const BUILDS = {
  browser: {
    crates: { web: "browser" },
    profile: "release",
    // SHA-256 as a loop, which is slower: 2.5 KB.
    rustcFlags: ['--cfg=sha2_backend_soft="compact"'],
    wasmOptFlags: [
      // Small functions that resemble each other compress better than one large one: 1 KB.
      "--one-caller-inline-max-function-size=0",
      // A repeated expression compresses better than a local that holds its value: 0.2 KB.
      "--skip-pass=local-cse",
      // Rebuilds the control flow, after which -Oz needs two runs: 0.8 KB.
      "--flatten",
      "--rereloop",
      "-Oz",
      "-Oz",
      // Only tools read that section: 0.1 KB.
      "--strip-target-features",
    ],
  },
  servers: {
    crates: { edge: "worker", agent: "node" },
    profile: "servers",
    rustcFlags: [],
    // The many copies of each generic function compress well once they lie side by side.
    wasmOptFlags: ["--reorder-functions-by-name"],
  },
};

function cargoFlags(rustcFlags: string[]): string[] {
  // Panic messages would otherwise carry the builder's folders to every user.
  const remap = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`;
  const flags = [remap, ...rustcFlags];
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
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
  const settings = BUILDS[build];
  const modules = Object.entries(settings.crates);
  const crates = modules.map(([, crate]) => crate);
  const isQuick = process.env.VXP_BUILD === "quick";
  const profile = isQuick ? "quick" : settings.profile;
  const folders = [...crates, "webcrypto", "bindgen", ...(build === "servers" ? ["service"] : [])];
  const inputs = ["Cargo.*", "src/**", `crates/{${folders}}/**`, "scripts/lib/wasm.ts"];
  await unlessFresh({ stamp: `pkg/wasm/${build}.stamp`, inputs, settings: profile }, () => {
    installTarget();
    const packages = crates.flatMap((crate) => ["--package", `vxp-${crate}`]);
    const flags = isQuick ? [] : cargoFlags(settings.rustcFlags);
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
      if (!isQuick) run("wasm-opt", ...settings.wasmOptFlags, bound, "-o", bound);
    }
  });
}
