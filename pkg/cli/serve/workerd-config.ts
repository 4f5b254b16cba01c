// workerd's configuration for a project. workerd.capnp, in the workerd package, describes each field.

import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../files.ts";
import { MANIFEST, type Manifest } from "../manifest.ts";

export interface Proxy {
  address: string;
  prefix: number;
}

export interface Project {
  manifest: Manifest;
  config: Config;
  secrets: Record<string, string>;
  isLocal: boolean;
  /** A private folder, which holds `modules` and the sockets. */
  folder: string;
  modules: string[];
  /** Where the objects are stored. */
  storage: string;
}

/** Serving is open to visitors. Restoring is reached only through its socket, and reaches nothing. */
export type Purpose =
  { name: "front"; address: string; proxies: Proxy[] } | { name: "restoring"; address: string };

/** The keys of wrangler.toml that ask for something which only Cloudflare provides. */
const CLOUDFLARE_ONLY =
  /^(ai|assets|browser|d1_databases|hyperdrive|kv_namespaces|queues|r2_buckets|ratelimits|triggers|vectorize|workflows)$/;
const FRONT_COMPATIBILITY_DATE = "2026-12-01";
const ANY_ADDRESS = ["public", "private", "local"];

export const journalSocket = ({ folder }: Project) => join(folder, "journal.sock");

/** The text of a file beside the configuration. */
class Embedded {
  readonly file: string;
  constructor(file: string) {
    this.file = file;
  }
}

/** A value in Cap'n Proto's text form. */
function capnp(value: unknown): string {
  if (value instanceof Embedded) return `embed ${capnp(value.file)}`;
  if (Array.isArray(value)) return `[${value.map(capnp).join(",\n")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `(${fields.map(([name, field]) => `${name} = ${capnp(field)}`).join(", ")})`;
}

const moduleOf = (name: string) => ({
  name,
  [name.endsWith(".wasm") ? "wasm" : "esModule"]: new Embedded(name),
});

const network = (name: string, allow: string[]) => ({
  name,
  network: { allow, tlsOptions: { trustBrowserCas: true } },
});

export function requireServable(manifest: Manifest): void {
  const others = (manifest.services ?? []).filter(({ service }) => service !== manifest.name);
  const [lacking] = [
    ...Object.keys(manifest).filter((key) => CLOUDFLARE_ONLY.test(key)),
    ...others.map(({ service }) => `the Worker "${service}"`),
  ];
  if (lacking) throw new Error(`${MANIFEST} uses ${lacking}, which only Cloudflare provides`);
}

function edgeWorker({ manifest, config, secrets, modules }: Project, purpose: Purpose): object {
  const objects = manifest.durable_objects?.bindings ?? [];
  const bindings = [
    { name: config.backend?.binding ?? "VXP_BACKEND_NETWORK", service: { name: "backend" } },
    ...Object.entries(manifest.vars ?? {}).map(([name, it]) => ({
      name,
      json: JSON.stringify(it),
    })),
    // Secrets travel in workerd's environment, so that no second copy is written to disk.
    ...Object.keys(secrets).map((name) => ({ name, fromEnvironment: name })),
    ...(manifest.services ?? []).map(({ binding, entrypoint }) => ({
      name: binding,
      service: { name: "edge", entrypoint },
    })),
    ...objects.map((it) => ({
      name: it.name,
      durableObjectNamespace: { className: it.class_name },
    })),
    { name: "VXP_HOSTING", text: purpose.name === "front" ? "own_server" : "restoring" },
    { name: "VXP_JOURNAL", service: { name: "journal" } },
  ];
  return {
    modules: modules.map(moduleOf),
    compatibilityDate: manifest.compatibility_date,
    compatibilityFlags: manifest.compatibility_flags,
    // Of two bindings with one name, the later stays.
    bindings: [...new Map(bindings.map((binding) => [binding.name, binding])).values()],
    durableObjectNamespaces: objects.map(({ class_name: className }) => ({
      className,
      uniqueKey: className,
      enableSql: true,
    })),
    durableObjectStorage: { localDisk: "storage" },
  };
}

function entryBindings({ manifest, config }: Project, purpose: Purpose): object[] {
  if (purpose.name === "front") {
    return [
      { name: "ORIGIN", text: new URL(config.issuer).origin },
      { name: "PROXIES", json: JSON.stringify(purpose.proxies) },
    ];
  }
  return (manifest.durable_objects?.bindings ?? [])
    .filter(({ name }) => name.startsWith("VXP_"))
    .map(({ class_name: className }) => ({
      name: className,
      durableObjectNamespace: { className, serviceName: "edge" },
    }));
}

/** Gives the file's path. */
export function writeWorkerdConfig(project: Project, purpose: Purpose): string {
  const script = `${purpose.name}.js`;
  copyFileSync(new URL(`../serve/${script}`, import.meta.url), join(project.folder, script));
  const entry = {
    modules: [moduleOf(script)],
    compatibilityDate: FRONT_COMPATIBILITY_DATE,
    bindings: [{ name: "EDGE", service: { name: "edge" } }, ...entryBindings(project, purpose)],
  };
  const reaching = (allow: string[]) => (purpose.name === "front" ? allow : []);
  const config = {
    services: [
      { name: "entry", worker: entry },
      { name: "edge", worker: edgeWorker(project, purpose) },
      { name: "storage", disk: { path: project.storage, writable: true } },
      { name: "journal", external: { address: `unix:${journalSocket(project)}`, http: {} } },
      // workerd checks the address that it connects to, so no name can lead an agent's URL inside.
      network("internet", reaching(project.isLocal ? ["public", "local"] : ["public"])),
      network("backend", reaching(ANY_ADDRESS)),
    ],
    sockets: [{ name: "http", address: purpose.address, http: {}, service: { name: "entry" } }],
  };
  const file = join(project.folder, `${purpose.name}.capnp`);
  const schema = 'using Workerd = import "/workerd/workerd.capnp";';
  writeFileSync(file, `${schema}\nconst config :Workerd.Config = ${capnp(config)};\n`);
  return file;
}
