// @ts-check
// The entry of every npm command: `node scripts/run.mjs TASK [ARGUMENTS]`. It runs on Node 20 with
// nothing installed, does the set-up, and hands over to scripts/TASK.ts on the pinned Node.

import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const [task, ...taskArguments] = process.argv.slice(2);
const isInstalling = ["install", "ci"].includes(process.env.npm_command ?? "");

function installPackages() {
  const stamp = join(root, "node_modules", ".vxp-lock");
  const lock = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // During `npm install` the packages are there already, and npm is not to be re-entered.
  if (!isInstalling || !existsSync(dirname(stamp))) {
    const { status } = spawnSync(
      "npm ci --include=dev --ignore-scripts=false --dry-run=false --no-audit",
      {
        cwd: root,
        shell: true,
        // Standard output is the task's own: `npm pack --json` and `npm run bench -- --json` are parsed.
        stdio: ["ignore", process.stderr, process.stderr],
        env: { ...process.env, VXP_INSTALLING: "1" },
      },
    );
    if (status !== 0) process.exit(status ?? 1);
  }
  writeFileSync(stamp, lock);
}

function runTask() {
  const pinned = join(root, "node_modules", "node", "bin");
  const PATH = [pinned, join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  const child = spawn(
    join(pinned, "node"),
    [join(root, "scripts", `${task}.ts`), ...taskArguments],
    {
      cwd: root,
      stdio: "inherit",
      env: { ...process.env, PATH },
    },
  );
  process.on("SIGINT", () => child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  child.on("exit", (code) => process.exit(code ?? 1));
}

/** npm runs `prepare` after any install here. Only a pack, or another project's install, needs it. */
function isOwnInstall() {
  const { npm_config_global: global, npm_config_local_prefix: project } = process.env;
  return isInstalling && global !== "true" && project === root;
}

// Our own `npm ci` runs `prepare`, which would come back here.
if (!process.env.VXP_INSTALLING && !isOwnInstall()) {
  installPackages();
  runTask();
}
