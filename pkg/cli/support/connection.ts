// Which edge a support command talks to, and with which key.

import { existsSync } from "node:fs";
import { CompanyClient } from "../../company/client.ts";
import { UsageError } from "../command.ts";
import { chosenEnvironment, ENVIRONMENT_OPTIONS } from "../environments.ts";
import { CONFIG, PRODUCTION_SECRETS, readConfig } from "../files.ts";
import { networkCause } from "../network.ts";
import { readVariables } from "../secrets-file.ts";
import { listed } from "../secrets.ts";

export const CONNECTION_OPTIONS = {
  ...ENVIRONMENT_OPTIONS,
  issuer: { type: "string" },
  secrets: { type: "string" },
  as: { type: "string" },
} as const;

export const CONNECTION_HELP = `  --json          Print the API's own records
  --as NAME       Your name, for the audit trail
  --local         Talk to this project's "wrangler dev" or "vxp serve --local"
  --env NAME      Talk to that environment of this project
  --issuer URL    The edge. By default VXP_ISSUER, or the issuer of ${CONFIG}
  --secrets FILE  Take the key from this file. By default it is VXP_API_KEY or,
                  for the issuer of ${CONFIG}, that of ${PRODUCTION_SECRETS}`;

export interface Connection {
  local?: boolean;
  env?: string;
  issuer?: string;
  secrets?: string;
  as?: string;
}

function keyIn(file: string): string {
  const [key] = listed(readVariables(file).VXP_API_KEYS ?? "");
  if (!key) throw new Error(`${file} has no VXP_API_KEYS`);
  return key;
}

function settings(connection: Connection): { issuer: string; apiKey: string } {
  const { local, issuer, secrets } = connection;
  const environment = chosenEnvironment(connection);
  if (environment.changes) {
    if (issuer !== undefined) {
      throw new UsageError(`give ${local ? "--local" : "--env"} or --issuer, not both`);
    }
    const apiKey = keyIn(secrets ?? environment.secrets);
    return { issuer: readConfig(environment.changes).issuer, apiKey };
  }
  const named = issuer ?? (process.env.VXP_ISSUER || undefined);
  if (named === undefined && !existsSync(CONFIG)) {
    throw new UsageError("name the edge with --issuer or VXP_ISSUER, or run this in its project");
  }
  let apiKey = secrets === undefined ? listed(process.env.VXP_API_KEY ?? "")[0] : keyIn(secrets);
  // The project's key goes to the project's issuer only.
  if (named === undefined && existsSync(PRODUCTION_SECRETS)) apiKey ??= keyIn(PRODUCTION_SECRETS);
  if (!apiKey) throw new UsageError("give the API key in VXP_API_KEY or --secrets, or add --local");
  return { issuer: named ?? readConfig(CONFIG).issuer, apiKey };
}

async function reach(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, init).catch((cause) => {
    throw new Error(`could not reach ${new URL(url).origin}: ${networkCause(cause)}`, { cause });
  });
}

export function connect(connection: Connection): CompanyClient {
  const { issuer: typed, apiKey } = settings(connection);
  const issuer = String(typed).trim();
  const url = URL.canParse(issuer) ? new URL(issuer) : undefined;
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(url?.hostname ?? "");
  if (url?.protocol !== "https:" && !(url?.protocol === "http:" && isLoopback)) {
    throw new UsageError(`the issuer must be an https URL, or http on loopback, not "${issuer}"`);
  }
  // Check the key here, because `fetch` would quote an invalid header in its error.
  if (!/^[!-~]+$/.test(apiKey)) throw new Error("the API key has characters that no key has");
  return new CompanyClient({ issuer, apiKey, actor: connection.as, fetch: reach });
}
