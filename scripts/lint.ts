import { buildPackage } from "./lib/build.ts";
import { run } from "./lib/process.ts";

// The types of the wasm modules and of the package's entries come from the build.
await buildPackage();

run("cargo", "fmt", "--all", "--check");
run(
  "cargo",
  "clippy",
  "--workspace",
  "--all-targets",
  "--all-features",
  "--",
  "--deny",
  "warnings",
);
run(process.execPath, "scripts/check-layers.ts");
run(process.execPath, "scripts/check-released.ts");
run("oxlint", "--deny-warnings");
run("prettier", "--check", "**/*.{ts,tsx,js,mjs,json,css,html}");
run("tsc", "--build");
