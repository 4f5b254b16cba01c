// The deployments of one project: production, the local one, and named ones such as staging.

import { UsageError } from "./command.ts";
import {
  CONFIG,
  LOCAL_CONFIG,
  LOCAL_SECRETS,
  PRODUCTION_SECRETS,
  readConfig,
  type Config,
} from "./files.ts";

export interface Environment {
  /** The file whose members replace the configuration's. */
  changes?: string;
  secrets: string;
}

export const ENVIRONMENT_OPTIONS = {
  local: { type: "boolean" },
  env: { type: "string" },
} as const;

export function namedEnvironment(name: string): Required<Environment> {
  if (!/^[a-z][a-z0-9-]{0,19}$/.test(name)) {
    throw new UsageError(`an environment's name is a short lower-case word, not "${name}"`);
  }
  return { changes: `vxp/${name}.json`, secrets: `.${name}.vars` };
}

export function chosenEnvironment({ local, env }: { local?: boolean; env?: string }): Environment {
  if (local && env !== undefined) throw new UsageError("give --local or --env, not both");
  if (local) return { changes: LOCAL_CONFIG, secrets: LOCAL_SECRETS };
  return env === undefined ? { secrets: PRODUCTION_SECRETS } : namedEnvironment(env);
}

/** Merges as the Worker's entry does. The company's domain leads to production, so it is left out. */
export function withChanges(config: Config, changes: Partial<Config>): Config {
  const company = { ...config.company, domain: undefined, ...changes.company };
  return { ...config, ...changes, company };
}

export function settingsOf({ changes }: Environment): Config {
  const config = readConfig(CONFIG);
  return changes ? withChanges(config, readConfig(changes)) : config;
}
