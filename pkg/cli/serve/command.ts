// `vxp serve`

import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { isFit } from "../check.ts";
import { Exit, portOf, UsageError, type Command, type ExitCode } from "../command.ts";
import { core } from "../core.ts";
import { chosenEnvironment, ENVIRONMENT_OPTIONS, settingsOf } from "../environments.ts";
import { about, LOCAL_CONFIG, PRODUCTION_SECRETS } from "../files.ts";
import { environmentOf, readManifest } from "../manifest.ts";
import { readSecrets } from "../secrets-file.ts";
import { print, warn } from "../terminal.ts";
import { bundleWorker } from "./bundle.ts";
import { catchUp } from "./catch-up.ts";
import { DataFolder } from "./data.ts";
import { journalOf } from "./journal.ts";
import { journalSocket, requireServable, type Project, type Proxy } from "./workerd-config.ts";
import { startWorkerd } from "./workerd.ts";

const USUAL_PORT = "8787";
const LOCAL_DATA = ".wrangler/vxp-serve";

const OPTIONS = {
  ...ENVIRONMENT_OPTIONS,
  port: { type: "string" },
  host: { type: "string", default: "127.0.0.1" },
  data: { type: "string" },
  secrets: { type: "string" },
  proxy: { type: "string", multiple: true },
  journal: { type: "string" },
  "no-journal": { type: "boolean" },
} as const;

const readOptions = (args: string[]) => parseArgs({ args, options: OPTIONS }).values;
type Options = ReturnType<typeof readOptions>;

function proxyOf(typed: string): Proxy {
  const [, address = "", written] = /^([^/]*)(?:\/(\d+))?$/.exec(typed.trim()) ?? [];
  const bits = isIP(address) === 4 ? 32 : 128;
  const prefix = Number(written ?? bits);
  if (isIP(address) && prefix <= bits) return { address, prefix };
  throw new UsageError(`--proxy takes an IP address or a range such as 10.0.0.0/8, not "${typed}"`);
}

/** Gives `HOST:PORT`, once it is known to be free. */
async function listeningAddress({ host, port: typed, local }: Options, issuer: URL) {
  if (!isIP(host)) throw new UsageError(`--host takes an IP address, not "${host}"`);
  if (local && !/^(127\.|::1$)/.test(host)) {
    throw new UsageError(
      "--local lets agents' URLs reach this machine, so it is for loopback only",
    );
  }
  const issuerPort = issuer.protocol === "http:" ? issuer.port : "";
  const port = portOf(typed ?? (issuerPort || USUAL_PORT));
  if (issuerPort && Number(issuerPort) !== port) {
    warn(`Warning: agents will call ${issuer.origin}, the issuer of ${LOCAL_CONFIG}.`);
  }
  const address = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const probe = createServer().listen(port, host);
  await once(probe, "listening").catch(({ code }) => {
    throw new Error(code === "EADDRINUSE" ? `${address} is in use` : `${address}: ${code}`);
  });
  await once(probe.close(), "close");
  return address;
}

/** Reads the project in this folder, or gives nothing after printing its faults. */
function readProject(options: Options) {
  const { local: isLocal = false, env } = options;
  const environment = chosenEnvironment(options);
  const manifest = env ? environmentOf(readManifest(), env) : readManifest();
  requireServable(manifest);
  const secrets = options.secrets ?? environment.secrets;
  const config = settingsOf(environment);
  if (isLocal) about(LOCAL_CONFIG, () => core().checkConfig(JSON.stringify(config)));
  else if (!isFit({ env, secrets, allowsDevelopment: false })) return undefined;
  return { manifest, config, secrets: readSecrets(secrets), isLocal };
}

function privateFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "vxp-serve-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}

async function run(args: string[]): Promise<ExitCode> {
  const options = readOptions(args);
  const proxies = (options.proxy ?? []).flatMap((list) => list.split(",")).map(proxyOf);
  const data = new DataFolder(options.data ?? (options.local ? LOCAL_DATA : undefined));
  const source = readProject(options);
  if (!source) return Exit.refused;

  data.claim();
  if (existsSync(data.restoring)) {
    throw new Error(`a restore into ${data.path} was cut short: run "vxp restore" again`);
  }
  const address = await listeningAddress(options, new URL(source.config.issuer));
  const { journal, from } = await journalOf(data, options);
  const folder = privateFolder();
  const modules = await bundleWorker(source.manifest, source.isLocal, folder);
  const project: Project = { ...source, folder, modules, storage: data.live };

  mkdirSync(data.live, { recursive: true, mode: 0o700 });
  await catchUp(project, journal.linesFrom(from), data.readState()?.to_wake ?? []);
  data.writeState({ journal: journal.mark });

  const stopping = stopSignal();
  const journalServer = await journal.listen(journalSocket(project));
  try {
    const workerd = await startWorkerd(project, { name: "front", address, proxies });
    print(`Ready on http://${address}, as ${source.config.issuer}`);
    print(`The data is in ${data.path}, and its journal is ${journal.path}.`);
    const failure = await Promise.race([workerd.ended, stopping]);
    if (failure) throw new Error(`workerd ended by itself (${failure})`);
    const stopped = workerd.stop();
    print("Finishing the requests in progress.");
    await stopped;
  } finally {
    journalServer.close().closeAllConnections();
  }
  data.writeState({ journal: journal.mark });
  print("Stopped.");
  return Exit.done;
}

export const serve: Command = {
  summary: "Run this project on your own server, with no Cloudflare account",
  help: `Usage: vxp serve --data DIR [OPTIONS]

Runs the project in this folder on workerd, over plain HTTP, until Ctrl-C or SIGTERM.
It connects only to public addresses and to the backend.

  --data DIR       Where the data is kept. One process uses it at a time
  --secrets FILE   The keys (${PRODUCTION_SECRETS})
  --port N         (${USUAL_PORT})
  --host ADDRESS   (127.0.0.1)
  --proxy ADDRESS  Believe X-Forwarded-For from this address or range. Can be repeated
  --journal FILE   Where what a restore must not undo is written. Remembered (DIR.journal)
  --no-journal     Start although this data's journal is lost
  --env NAME       Run that environment, with its own keys
  --local          Use the development settings and keys, and ${LOCAL_DATA} as DIR`,
  run,
};
