// `vxp check`, which a project's wrangler.toml runs before each build.

import { existsSync, realpathSync } from "node:fs";
import { parseArgs } from "node:util";
import { Exit, UsageError, type Command } from "./command.ts";
import { core } from "./core.ts";
import { about, CONFIG, LOCAL_SECRETS, readText } from "./files.ts";
import { readVariables, requireSecrets } from "./secrets-file.ts";
import type { Secrets } from "./secrets.ts";
import { print, warn } from "./terminal.ts";

function refuseDevelopmentKeys(file: string, secrets: Secrets): void {
  if (!existsSync(LOCAL_SECRETS)) return;
  if (realpathSync(file) === realpathSync(LOCAL_SECRETS)) {
    throw new Error(`${file} is for development: make another with "vxp keys generate"`);
  }
  const shared = Object.entries(readVariables(LOCAL_SECRETS))
    .filter(([name, value]) => name.startsWith("VXP_") && secrets[name as keyof Secrets] === value)
    .map(([name]) => name);
  if (shared.length > 0) throw new Error(`${file}: ${shared.join(", ")}: also in ${LOCAL_SECRETS}`);
}

/** Wrangler writes NODE_ENV into the bundle, and the Worker's entry picks its settings by it. */
function refuseDevelopmentBuild(): void {
  if (process.env.WRANGLER_COMMAND && process.env.NODE_ENV === "development") {
    throw new Error("NODE_ENV is development, which would deploy the development settings");
  }
}

function requireConsoleSecret(
  config: string,
  file: string,
  variables: Record<string, string>,
): void {
  const isOn = causeOf(() => core().checkConfig(config)).length === 0 && JSON.parse(config).console;
  if (isOn && !variables.VXP_CONSOLE_CLIENT_SECRET) {
    throw new Error(
      `${file}: the console needs VXP_CONSOLE_CLIENT_SECRET, from your identity provider`,
    );
  }
}

function causeOf(rule: () => unknown): string[] {
  try {
    rule();
    return [];
  } catch (error) {
    return [(error as Error).message];
  }
}

export const check: Command = {
  summary: "Check that a configuration and its secrets are fit for production",
  help: `Usage: vxp check [CONFIG] [--secrets FILE]

Names any mistake or development setting in CONFIG (${CONFIG}), and any secret
of FILE that is missing, malformed, or also in ${LOCAL_SECRETS}. When "wrangler dev"
runs it, development settings are allowed.

It warns, and still passes, if a ceiling is above the draft's, if Poppy's approval
page would be off the company's domain, or if a language lacks texts.`,

  async run(args) {
    const options = { secrets: { type: "string" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (positionals.length > 1) throw new UsageError("name one configuration file");
    const [file = CONFIG] = positionals;
    const text = readText(file);
    const rules =
      process.env.WRANGLER_COMMAND === "dev"
        ? [() => about(file, () => core().checkConfig(text))]
        : [() => about(file, () => core().checkProductionConfig(text)), refuseDevelopmentBuild];
    const { secrets } = values;
    if (secrets !== undefined) {
      const variables = readVariables(secrets);
      rules.push(() => refuseDevelopmentKeys(secrets, requireSecrets(secrets, variables)));
      rules.push(() => requireConsoleSecret(text, secrets, variables));
    }
    const faults = rules.flatMap(causeOf);
    const warnings = core().configWarnings(text);
    warn(...faults, ...warnings.map((warning) => `Warning: ${file}: ${warning}`));
    if (faults.length > 0) return Exit.refused;
    print(secrets ? `${file} and ${secrets} are in order.` : `${file} is in order.`);
    return Exit.done;
  },
};
