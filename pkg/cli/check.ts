// `vxp check`, which a project's wrangler.toml runs before each build.

import { existsSync, realpathSync } from "node:fs";
import { parseArgs } from "node:util";
import { Exit, UsageError, type Command } from "./command.ts";
import { core } from "./core.ts";
import { namedEnvironment, settingsOf } from "./environments.ts";
import {
  about,
  CONFIG,
  LOCAL_SECRETS,
  PRODUCTION_SECRETS,
  readConfig,
  readText,
  type Config,
} from "./files.ts";
import { copiesOfProduction, MANIFEST, readManifest } from "./manifest.ts";
import { readVariables, requireSecrets } from "./secrets-file.ts";
import type { Secrets } from "./secrets.ts";
import { print, warn } from "./terminal.ts";

/** Each deployment has keys of its own, so that a leak from one forges nothing in another. */
function refuseSharedKeys(file: string, secrets: Secrets, others: string[]): void {
  for (const other of others.filter((it) => existsSync(it))) {
    if (realpathSync(file) === realpathSync(other)) {
      const use = other === LOCAL_SECRETS ? "development" : "production";
      throw new Error(`${file} is for ${use}: make another with "vxp keys generate"`);
    }
    const shared = Object.entries(readVariables(other))
      .filter(
        ([name, value]) => name.startsWith("VXP_") && secrets[name as keyof Secrets] === value,
      )
      .map(([name]) => name);
    if (shared.length > 0) throw new Error(`${file}: ${shared.join(", ")}: also in ${other}`);
  }
}

function refuseCopiesOfProduction(): void {
  const [name] = existsSync(MANIFEST) ? copiesOfProduction(readManifest()) : [];
  if (name) {
    throw new Error(
      `${MANIFEST}: [env.${name}] would run with production's issuer; remove it, and run "vxp env ${name}"`,
    );
  }
}

function refuseProductionIssuer(file: string, { issuer }: Config): void {
  if (issuer === readConfig(CONFIG).issuer) throw new Error(`${file} needs an issuer of its own`);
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

export interface Subject {
  /** The configuration's file, if it is not the project's. */
  file?: string;
  env?: string;
  secrets?: string;
  allowsDevelopment: boolean;
}

/** Prints each fault and warning, and says whether there is no fault. */
export function isFit({ file: named, env, secrets, allowsDevelopment }: Subject): boolean {
  const environment = env === undefined ? undefined : namedEnvironment(env);
  const file = environment?.changes ?? named ?? CONFIG;
  const text = environment ? JSON.stringify(settingsOf(environment)) : readText(file);
  const rules = allowsDevelopment
    ? [() => about(file, () => core().checkConfig(text))]
    : [() => about(file, () => core().checkProductionConfig(text)), refuseDevelopmentBuild];
  if (environment) rules.push(() => refuseProductionIssuer(file, JSON.parse(text)));
  if (!allowsDevelopment && file === CONFIG) rules.push(refuseCopiesOfProduction);
  if (secrets !== undefined) {
    const variables = readVariables(secrets);
    const others = environment ? [LOCAL_SECRETS, PRODUCTION_SECRETS] : [LOCAL_SECRETS];
    rules.push(() => refuseSharedKeys(secrets, requireSecrets(secrets, variables), others));
    rules.push(() => requireConsoleSecret(text, secrets, variables));
  }
  const faults = rules.flatMap(causeOf);
  const warnings = core().configWarnings(text);
  warn(...faults, ...warnings.map((warning) => `Warning: ${file}: ${warning}`));
  return faults.length === 0;
}

export const check: Command = {
  summary: "Check that a configuration and its secrets are fit for production",
  help: `Usage: vxp check [CONFIG | --env NAME] [--secrets FILE]

Names any mistake or development setting in CONFIG (${CONFIG}), and any secret
of FILE that is missing, malformed, or also in ${LOCAL_SECRETS}. When "wrangler dev"
runs it, development settings are allowed. With --env it checks that environment,
which must share no issuer and no key with production.

It warns, and still passes, if a ceiling is above the draft's, if Poppy's approval
page would be off the company's domain, or if a language lacks texts.`,

  async run(args) {
    const options = { secrets: { type: "string" }, env: { type: "string" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const { secrets, env } = values;
    const [file, ...more] = positionals;
    if (more.length > 0 || (file && env)) {
      throw new UsageError("name one configuration file, or one environment");
    }
    const allowsDevelopment = process.env.WRANGLER_COMMAND === "dev";
    if (!isFit({ file, env, secrets, allowsDevelopment })) return Exit.refused;
    const checked = env ? namedEnvironment(env).changes : (file ?? CONFIG);
    print(secrets ? `${checked} and ${secrets} are in order.` : `${checked} is in order.`);
    return Exit.done;
  },
};
