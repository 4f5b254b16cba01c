// The text of a new project's files.

import { readFileSync } from "node:fs";
import { CONFIG, LOCAL_CONFIG, LOCAL_SECRETS } from "../files.ts";
import { newSecretsText } from "../secrets-file.ts";
import { generateSecrets } from "../secrets.ts";

export interface Answers {
  name: string;
  issuer: string;
  domain: string;
  locale: string;
}

const WORKER = "vxp/worker.mjs";
const BACKEND = "vxp/backend.mjs";
const CLASSES = ["Consent", "Customer", "Guard", "Party"];
export const FILES = [
  "wrangler.toml",
  CONFIG,
  LOCAL_CONFIG,
  LOCAL_SECRETS,
  WORKER,
  BACKEND,
] as const;

export const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
export const template = (name: string) =>
  readFileSync(new URL(`../../template/${name}`, import.meta.url), "utf8");

export function configOf({ name, issuer, domain, locale }: Answers) {
  return {
    $schema: "./node_modules/vxp-relationship/config.schema.json",
    company: { name, domain, locale, time_zone: "UTC" },
    issuer,
    backend: { binding: "BACKEND", url: "https://backend.internal/" },
    actions: [
      {
        id: "alerta.confirmar_o_bloquear",
        kind: "question",
        wording: {
          en: "Ask whether to confirm or block an unusual order",
          es: "Preguntar si se confirma o se bloquea un pedido inusual",
        },
        options: [
          { id: "confirmar", wording: { en: "Confirm", es: "Confirmar" } },
          { id: "bloquear", wording: { en: "Block", es: "Bloquear" } },
        ],
      },
    ],
  };
}

/** On workers.dev the name is the host's first label. Elsewhere it is the host, with dashes. */
export function workerName({ hostname }: URL): string {
  const [label = ""] = hostname.split(".");
  const name = hostname.endsWith(".workers.dev") ? label : hostname.replace(/[^a-z0-9]+/g, "-");
  return name.slice(0, 63).replace(/^-+|-+$/g, "");
}

export function routes({ hostname, pathname }: URL): string {
  if (hostname.endsWith(".workers.dev")) return "workers_dev = true";
  if (pathname === "/") return `routes = [{ pattern = "${hostname}", custom_domain = true }]`;
  const paths = [
    `${pathname}/*`,
    `/.well-known/oauth-authorization-server${pathname}`,
    "/.well-known/vxp.json",
  ];
  return `routes = [\n${paths.map((path) => `  "${hostname}${path}",\n`).join("")}]`;
}

const each = (items: string[], line: (item: string) => string) => items.map(line).join("\n");

/** The tables that an environment does not inherit. `prefix` goes before each table's name. */
export function bindingsToml(worker: string, prefix = ""): string {
  return `[${prefix}secrets]
required = [
${each(Object.keys(generateSecrets()), (secret) => `  "${secret}",`)}
]

# ${BACKEND}, which has no public URL. "service" is this Worker's own name.
[[${prefix}services]]
binding = "BACKEND"
service = "${worker}"
entrypoint = "Backend"

[${prefix}durable_objects]
bindings = [
${each(CLASSES, (it) => `  { name = "VXP_${it.toUpperCase()}", class_name = "${it}" },`)}
]
`;
}

function wranglerToml(issuer: URL, port: number): string {
  const name = workerName(issuer);
  return `name = "${name}"
main = "${WORKER}"
compatibility_date = "2026-12-01"
# An agent hosted in your own zone is fetched like any other.
compatibility_flags = ["global_fetch_strictly_public"]
# Where the issuer of ${CONFIG} is served.
${routes(issuer)}

# Stops a mistake, or a development setting, before it is deployed.
[build]
command = "npx --no -- vxp check"
watch_dir = ["vxp", "${CONFIG}"]

# The same address as the issuer of ${LOCAL_CONFIG}.
[dev]
ip = "127.0.0.1"
port = ${port}
host = "127.0.0.1:${port}"
upstream_protocol = "http"

# Invocation logs would record URLs, which carry customer ids.
[observability.logs]
enabled = true
invocation_logs = false

${bindingsToml(name)}
[exports]
${each(CLASSES, (it) => `${it} = { type = "durable-object", storage = "sqlite" }`)}
`;
}

export function projectFiles(
  answers: Answers,
  port: number,
): Record<(typeof FILES)[number], string> {
  const local = { issuer: `http://127.0.0.1:${port}`, development: { allow_loopback: true } };
  return {
    "wrangler.toml": wranglerToml(new URL(answers.issuer), port),
    [CONFIG]: json(configOf(answers)),
    [LOCAL_CONFIG]: json(local),
    [LOCAL_SECRETS]: newSecretsText(),
    [WORKER]: template("worker.mjs"),
    [BACKEND]: template("backend.mjs"),
  };
}
