// A PostgreSQL server of the test's own, on loopback. Debian's package keeps its programs off the PATH.

import { execFileSync, spawn } from "node:child_process";
import { chownSync, globSync, mkdtempSync, rmSync } from "node:fs";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/server.js";

const program = (name) => globSync(`/usr/lib/postgresql/*/bin/${name}`).at(-1) ?? name;
const idOfPostgres = (flag) => Number(execFileSync("id", [flag, "postgres"]));

/** Gives `{newPool(), close()}`. */
export async function startPostgres() {
  const cwd = mkdtempSync(join(tmpdir(), "vxp-postgres-"));
  // The server refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: idOfPostgres("-u"), gid: idOfPostgres("-g") } : {};
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  const options = { ...user, cwd, stdio: "ignore" };
  execFileSync(program("initdb"), ["-D", cwd, "-U", "agent", "-A", "trust", "--no-sync"], options);
  const port = await freePort();
  const flags = ["-D", cwd, "-h", "127.0.0.1", "-p", `${port}`, "-k", "", "-F"];
  const server = spawn(program("postgres"), flags, options);
  const exited = once(server, "exit");
  const pools = [];
  function newPool() {
    pools.push(new pg.Pool({ host: "127.0.0.1", port, user: "agent", database: "postgres" }));
    return pools.at(-1);
  }
  async function close() {
    await Promise.all(pools.map((pool) => pool.end()));
    server.kill("SIGTERM");
    await exited;
    rmSync(cwd, { recursive: true, force: true });
  }
  const probe = newPool();
  await eventually(() => probe.query("SELECT 1"));
  return { newPool, close };
}
