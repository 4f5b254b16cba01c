// The real wrangler, with no account and no way out of this machine.

import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { newFolder, ROOT, start } from "./vxp.js";

const WRANGLER = join(ROOT, "node_modules/wrangler/bin/wrangler.js");

/** The first line of each request that tried to leave through the proxy, which passes on none. */
export const triedToLeave = [];
const proxy = createServer((socket) => {
  socket.once("data", (bytes) => {
    triedToLeave.push(String(bytes).split("\r\n")[0]);
    socket.destroy();
  });
}).unref();
await once(proxy.listen(0, "127.0.0.1"), "listening");
const proxyUrl = `http://127.0.0.1:${proxy.address().port}`;

const home = newFolder().cwd;
export const OFFLINE = {
  XDG_CONFIG_HOME: home,
  npm_config_cache: join(home, "npm"),
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  ...Object.fromEntries(
    ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].map((name) => [name, proxyUrl]),
  ),
  no_proxy: "127.0.0.1,localhost",
  NO_PROXY: "127.0.0.1,localhost",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_SEND_METRICS: "false",
  NO_COLOR: "1",
};

const wrangler = (cwd, args, env) =>
  start(process.execPath, [WRANGLER, ...args], { cwd, env: { ...OFFLINE, ...env } });

export const dryRun = (cwd, args = [], env) =>
  wrangler(cwd, ["deploy", "--dry-run", ...args], env).close();

/** Runs `wrangler dev` until the test ends. */
export async function dev(t, cwd, args = []) {
  const run = wrangler(cwd, ["dev", "--inspector-port", "0", ...args]);
  t.after(run.stop);
  await run.says(/Ready on http/);
  return run;
}
