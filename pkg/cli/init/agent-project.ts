// The text of a personal agent's files.

import { UsageError } from "../command.ts";
import { LOCAL_SECRETS, PRODUCTION_SECRETS } from "../files.ts";
import { randomSecret } from "../secrets.ts";

const WORKER = "vxp/agent.mjs";
const MAX_NAME_CHARS = 60;

export const AGENT_NEXT_STEPS = [
  "",
  "Next:",
  "  npm install --save-dev wrangler",
  `  npx wrangler deploy --secrets-file ${PRODUCTION_SECRETS}`,
  "",
  `Open the address that it prints, and unlock the page with the secret in ${PRODUCTION_SECRETS}.`,
  `To try it on this machine first, run "npx wrangler dev", whose secret is in ${LOCAL_SECRETS}.`,
  "node_modules/vxp-relationship/docs/personal-agent.md goes on from there to your assistant.",
];

const secretsText = () => `# Keep this file out of git.\nOWNER_SECRET='${randomSecret()}'\n`;

/** JSON's escapes are TOML's too. */
const wranglerToml = (name: string, port: number) => `name = "personal-agent"
main = "${WORKER}"
compatibility_date = "2026-12-01"
# A company hosted in your own zone is fetched like any other.
compatibility_flags = ["global_fetch_strictly_public"]
workers_dev = true
preview_urls = false

[vars]
# What a company's consent screen calls the agent.
AGENT_NAME = ${JSON.stringify(name)}

[dev]
ip = "127.0.0.1"
port = ${port}

[secrets]
required = ["OWNER_SECRET"]

[durable_objects]
bindings = [{ name = "AGENT", class_name = "Agent" }]

[exports]
Agent = { type = "durable-object", storage = "sqlite" }
`;

export function agentFiles(
  { name: typed = "", ...others }: { name?: string },
  port: number,
): Record<string, string> {
  const [other] = Object.keys(others);
  if (other) throw new UsageError(`--${other} is for a company's project, not with --agent`);
  const name = typed.trim() || "Personal Agent";
  if (name.length > MAX_NAME_CHARS || /\p{Cc}/u.test(name)) {
    throw new UsageError(`--name takes one line of up to ${MAX_NAME_CHARS} characters`);
  }
  return {
    "wrangler.toml": wranglerToml(name, port),
    [WORKER]: 'export { Agent, default } from "vxp-relationship/personal";\n',
    [LOCAL_SECRETS]: secretsText(),
    [PRODUCTION_SECRETS]: secretsText(),
  };
}
