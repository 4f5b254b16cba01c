#!/usr/bin/env node
// The `vxp` command.

import manifest from "../../package.json" with { type: "json" };
import { agent } from "./agent.ts";
import { catalog } from "./catalog.ts";
import { check } from "./check.ts";
import { Exit, UsageError, type Command, type ExitCode } from "./command.ts";
import { doctor } from "./doctor.ts";
import { env } from "./env.ts";
import { init } from "./init/command.ts";
import { keys } from "./keys.ts";
import { backup, restore } from "./serve/backup-commands.ts";
import { serve } from "./serve/command.ts";
import { ask } from "./support/ask.ts";
import { batch, cancelBatch } from "./support/batch.ts";
import { staffConsole } from "./support/console.ts";
import { allow, block, createKey, pause, resume, revokeKey } from "./support/controls.ts";
import { erase, exportCustomer } from "./support/customer.ts";
import { events, health, replay, replayAll } from "./support/events.ts";
import { find, list, metrics, reindex, stats } from "./support/list.ts";
import { outbox, relationships, retry, revoke } from "./support/relationships.ts";
import { warn } from "./terminal.ts";
import { verify } from "./verify.ts";

const COMMANDS: Record<string, Command> = {
  init,
  check,
  catalog,
  keys,
  env,
  serve,
  backup,
  restore,
  agent,
  doctor,
  verify,
  console: staffConsole,
  health,
  relationships,
  outbox,
  ask,
  revoke,
  events,
  replay,
  export: exportCustomer,
  erase,
  find,
  list,
  stats,
  metrics,
  batch,
  "cancel-batch": cancelBatch,
  retry,
  "replay-all": replayAll,
  block,
  allow,
  pause,
  resume,
  "create-key": createKey,
  "revoke-key": revokeKey,
  reindex,
};

const HELP = `Usage: vxp COMMAND [ARGUMENTS]

${Object.entries(COMMANDS)
  .map(([name, { summary }]) => `  ${name.padEnd(15)}${summary}`)
  .join("\n")}

"vxp COMMAND --help" describes one. The exit code is 0 when done, 1 when a fault
was found or the edge refused, and 2 when the command could not do its work.`;

const asksForHelp = (argument: string) => ["--help", "-h"].includes(argument);

function show(text: string): ExitCode {
  console.log(text);
  return Exit.done;
}

function report(name: string, error: NodeJS.ErrnoException): ExitCode {
  warn(`vxp ${name}: ${error.message}`);
  if (error instanceof UsageError || String(error.code).startsWith("ERR_PARSE_ARGS")) {
    warn(`See "vxp ${name} --help".`);
  }
  return Exit.unable;
}

async function main([name = "--help", ...args]: string[]): Promise<ExitCode> {
  if (name === "help") return main([...args, "--help"]);
  if (asksForHelp(name)) return show(HELP);
  if (name === "--version") return show(manifest.version);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) {
    warn(`vxp has no command "${name}". See "vxp --help".`);
    return Exit.unable;
  }
  if (args.some(asksForHelp)) return show(command.help);
  return command.run(args).catch((error) => report(name, error));
}

process.exitCode = await main(process.argv.slice(2));
