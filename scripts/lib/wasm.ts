// Compiles a crate to pkg/wasm/NAME.js and pkg/wasm/NAME_bg.wasm.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.ts";
import { outputOf, run } from "./process.ts";

export const TARGET = "wasm32-unknown-unknown";
const WASM_FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
].map((feature) => `--enable-${feature}`);
/** By profile: what makes its builds smaller once they are gzipped. */
const TUNING = {
  web: { rustc: ['--cfg=sha2_backend_soft="compact"'], wasmOpt: [] },
  edge: {
    rustc: [
      // Workers have SIMD, which copies a struct in fewer instructions.
      "-Ctarget-feature=+simd128",
      // Constants lie above the stack, and an address under 1 MB takes a byte less.
      "-Clink-arg=-zstack-size=524288",
    ],
    wasmOpt: [
      "--enable-simd",
      "--low-memory-unused",
      // Similar functions compress well if they stay whole and lie side by side.
      "--one-caller-inline-max-function-size=30",
      "--reorder-functions-by-name",
    ],
  },
};

type Profile = keyof typeof TUNING | "quick";

/** Cargo's arguments for what a profile cannot say. */
function compilerFlags(profile: Profile): string[] {
  if (profile === "quick") return [];
  // Panic messages would otherwise carry the builder's folders to every user.
  const flags = [`--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`];
  flags.push(...TUNING[profile].rustc);
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
}

function installTarget(): void {
  run("cargo", "--version");
  if (!existsSync(outputOf("rustc", "--print", "target-libdir", "--target", TARGET))) {
    run("rustup", "target", "add", TARGET);
  }
}

/** By the name of each wasm module: its crate, then the other folders of crates/ that it is made of. */
const CRATES = {
  agent: ["node"],
  doctor: ["doctor"],
  edge: ["worker", "service", "webcrypto"],
  web: ["browser", "webcrypto"],
};

export async function buildWasm(name: keyof typeof CRATES): Promise<void> {
  const [crate] = CRATES[name];
  const optimized = name === "edge" || name === "doctor" ? "edge" : "web";
  const profile = process.env.VXP_BUILD === "quick" ? "quick" : optimized;
  const inputs = ["Cargo.*", "src/**", `crates/{${CRATES[name]},bindgen}/**`, "scripts/lib/wasm.ts"];
  await unlessFresh({ stamp: `pkg/wasm/${name}.stamp`, inputs, settings: profile }, () => {
    installTarget();
    const build = ["--package", `vxp-${crate}`, "--profile", profile, "--target", TARGET];
    run("cargo", "build", ...build, ...compilerFlags(profile));
    const compiled = join(
      process.env.CARGO_TARGET_DIR ?? "target",
      TARGET,
      profile,
      `vxp_${crate}.wasm`,
    );
    run("cargo", "run", "--quiet", "--package", "vxp-bindgen", "--", compiled, "pkg/wasm", name);
    if (profile === "quick") return;
    const module = `pkg/wasm/${name}_bg.wasm`;
    run("wasm-opt", "-Oz", ...TUNING[profile].wasmOpt, ...WASM_FEATURES, module, "-o", module);
  });
}
