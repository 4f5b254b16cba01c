// `vxp env`

import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Exit, UsageError, type Command } from "./command.ts";
import { core } from "./core.ts";
import { namedEnvironment, withChanges } from "./environments.ts";
import { CONFIG, readConfig, type Config } from "./files.ts";
import { urlOf } from "./init/answers.ts";
import { bindingsToml, json, routes, template, workerName } from "./init/project.ts";
import { generate } from "./keys.ts";
import { MANIFEST, readManifest } from "./manifest.ts";
import { print } from "./terminal.ts";

/** These name pages or a sign-in of production's. */
const PRODUCTION_ONLY = ["consent_url", "relationships_url", "console"];

function changesFor(config: Config, issuer: URL, backend: string | undefined): Partial<Config> {
  if (issuer.host === new URL(config.issuer).host) {
    throw new UsageError(`${issuer.host} is production's host: give the environment its own`);
  }
  if (!backend && !config.backend?.binding) {
    throw new UsageError("add --backend URL, so that no test reaches production's backend");
  }
  const changes = {
    issuer: issuer.href.replace(/\/+$/, ""),
    ...(backend && { backend: { url: backend } }),
    ...Object.fromEntries(PRODUCTION_ONLY.filter((it) => it in config).map((it) => [it, null])),
  };
  core().checkProductionConfig(JSON.stringify(withChanges(config, changes)));
  return changes;
}

function environmentToml(name: string, entry: string, issuer: URL): string {
  const worker = workerName(issuer);
  // Without routes of its own, an environment would take over production's.
  const noRoutes = issuer.hostname.endsWith(".workers.dev") ? "\nroutes = []" : "";
  return `
# Another Worker, with its own issuer, keys and data.
[env.${name}]
name = "${worker}"
main = "${entry}"
${routes(issuer)}${noRoutes}

[env.${name}.build]
command = "npx --no -- vxp check --env ${name}"

${bindingsToml(worker, `env.${name}.`)}`;
}

export const env: Command = {
  summary: "Add an environment such as staging, with its own issuer, keys and data",
  help: `Usage: vxp env NAME [--issuer URL] [--backend URL]

Writes vxp/NAME.json (what differs from ${CONFIG}), vxp/NAME.mjs (its entry)
and .NAME.vars (new keys), and adds [env.NAME] to ${MANIFEST}. It overwrites nothing.

  --issuer URL   Its public URL. By default production's, with "NAME-" before the host
  --backend URL  Its backend. Needed if production's is a server of its own`,

  async run(args) {
    const options = { issuer: { type: "string" }, backend: { type: "string" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [name, ...more] = positionals;
    if (!name || more.length > 0) throw new UsageError('name one environment, such as "staging"');
    const { changes: changesFile, secrets } = namedEnvironment(name);
    const entry = `vxp/${name}.mjs`;
    const taken = [changesFile, entry].filter((file) => existsSync(file));
    if (readManifest().env?.[name]) taken.push(`[env.${name}] in ${MANIFEST}`);
    if (taken.length > 0)
      throw new Error(`nothing was written, since there is ${taken.join(", ")}`);

    const config = readConfig(CONFIG);
    const issuer = urlOf(values.issuer?.trim() ?? config.issuer.replace("://", `://${name}-`));
    if (!issuer) throw new UsageError(`--issuer takes a URL, not "${values.issuer}"`);
    const changes = changesFor(config, issuer, values.backend?.trim());

    if (!existsSync(secrets)) generate(secrets);
    writeFileSync(changesFile, json(changes));
    writeFileSync(entry, template("environment.mjs").replaceAll("NAME", name));
    appendFileSync(MANIFEST, environmentToml(name, entry, issuer));
    print(
      `Wrote ${changesFile}, ${entry} and [env.${name}]. The issuer is ${changes.issuer}.`,
      "",
      "Run it with one of:",
      `  npx wrangler deploy --env ${name} --secrets-file ${secrets}`,
      `  npx vxp serve --env ${name} --data DIR`,
    );
    return Exit.done;
  },
};
