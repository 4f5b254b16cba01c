// Compiles the released wasm crates against today's core. They stand for every program that was
// written against the core's public items. Then compares the released types of `/company` with today's.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, stringify } from "smol-toml";
import { generateApi } from "./lib/api.ts";
import { fail } from "./lib/cli.ts";
import { outputOf, run } from "./lib/process.ts";
import { TARGET } from "./lib/wasm.ts";

/** Version 0.1.0. */
const RELEASE = "f1cbf0502edb90237726bfc1199a863e68dcfde2";
const CORE = "vxp-relationship";
/** tests/company/released/tsconfig.json looks here. */
const RELEASED_PACKAGE = "node_modules/.cache/vxp-released";
const BUILDS = ["edge", "web", "agent", "doctor"];
const MEMBERS = [...BUILDS, "webcrypto"];

interface Metadata {
  packages: { name: string; manifest_path: string }[];
  target_directory: string;
  workspace_root: string;
}

type Manifest = {
  workspace: {
    members: string[];
    dependencies: { [CORE]: { path: string } };
    lints: { rust: Record<string, string> };
  };
  profile: object;
};

function requireHistory(): void {
  if (spawnSync("git", ["cat-file", "-e", RELEASE]).status === 0) return;
  fail(
    `The released commit, ${RELEASE}, is not in this copy's git history.\n` +
      "This check needs a full clone. In a shallow one, run: git fetch --unshallow",
  );
}

/** The release's own workspace, with the core in `coreFolder` in place of its root package. */
function releasedManifest(coreFolder: string): string {
  const { workspace, profile } = parse(
    outputOf("git", "show", `${RELEASE}:Cargo.toml`),
  ) as Manifest;
  workspace.members = MEMBERS;
  workspace.dependencies[CORE].path = coreFolder;
  workspace.lints.rust.deprecated = "allow";
  // The root package's edition chose the resolver.
  return stringify({ workspace: { ...workspace, resolver: "3" }, profile });
}

requireHistory();
const today: Metadata = JSON.parse(
  outputOf("cargo", "metadata", "--no-deps", "--format-version=1"),
);
const core = today.packages.find(({ name }) => name === CORE) ?? fail(`There is no ${CORE} crate.`);

const folder = join(today.target_directory, "released");
const manifest = join(folder, "Cargo.toml");
const archive = join(folder, "crates.tar");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
execFileSync("git", ["archive", "--output", archive, RELEASE, ...MEMBERS]);
execFileSync("tar", ["-xf", archive, "-C", folder]);
writeFileSync(manifest, releasedManifest(dirname(core.manifest_path)));
// With today's versions of the dependencies, cargo reuses what it has compiled.
copyFileSync(join(today.workspace_root, "Cargo.lock"), join(folder, "Cargo.lock"));

// Checked together, the crates would share their features, and hide an item that one of them lost.
for (const name of BUILDS) {
  console.error(`Checking the released ${name}/ against today's core`);
  const build = ["--package", `vxp-${name}`, "--profile", "quick", "--target", TARGET];
  const places = ["--manifest-path", manifest, "--target-dir", today.target_directory];
  run("cargo", "check", ...build, ...places);
}

console.error("Checking the released types of /company against today's");
await generateApi();
mkdirSync(RELEASED_PACKAGE, { recursive: true });
execFileSync("git", ["archive", "--output", archive, RELEASE, "pkg"]);
execFileSync("tar", ["-xf", archive, "-C", RELEASED_PACKAGE]);
run("tsc", "--project", "tests/company/released");
