// Installs what `npm pack` makes, on a machine whose Rust does not work.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { exited, newFolder, ROOT, start } from "./vxp.js";
import { OFFLINE } from "./wrangler.js";

/** In place of a registry, the dependencies come from this checkout's own. */
async function packDependencies(into) {
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  const paths = Object.keys(packages).filter(
    (path) => path && !packages[path].dev && !packages[path].optional,
  );
  return Promise.all(
    paths.map(async (path, index) => {
      const tarball = into.path(`dependency-${index}.tgz`);
      const tar = ["-czf", tarball, "-C", join(ROOT, dirname(path)), basename(path)];
      exited(await into.start("tar", tar).close(), 0);
      return tarball;
    }),
  );
}

function pathWithoutRust(folder) {
  mkdirSync(folder);
  for (const tool of ["cargo", "rustc", "rustup"]) {
    writeFileSync(join(folder, tool), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  }
  return folder + delimiter + process.env.PATH;
}

/** Gives the paths that the tarball holds. */
export async function installTarball(project) {
  const packed = newFolder();
  const pack = ["pack", "--json", "--pack-destination", packed.cwd];
  const [{ filename, files }] = JSON.parse(
    exited(await start("npm", pack, { cwd: ROOT, env: OFFLINE }).close(), 0),
  );
  const tarball = packed.path(filename);
  const env = { ...OFFLINE, PATH: pathWithoutRust(packed.path("bin")) };
  const install = ["install", tarball, ...(await packDependencies(packed))];
  exited(await project.start("npm", install, { env }).close(), 0);
  return files.map(({ path }) => path);
}
