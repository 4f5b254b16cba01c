// A project's wrangler.toml.

import { parse } from "smol-toml";
import { about, readText } from "./files.ts";

export const MANIFEST = "wrangler.toml";

/** What the commands use of it. */
export interface Manifest {
  name: string;
  main: string;
  compatibility_date: string;
  compatibility_flags?: string[];
  define?: Record<string, string>;
  alias?: Record<string, string>;
  vars?: Record<string, unknown>;
  services?: { binding: string; service: string; entrypoint?: string }[];
  durable_objects?: { bindings: { name: string; class_name: string }[] };
  env?: Record<string, Partial<Manifest>>;
}

export function readManifest(): Manifest {
  const text = readText(MANIFEST);
  return about(MANIFEST, () => parse(text) as unknown as Manifest);
}

/** The Worker of an `[env.NAME]`. As in wrangler, it inherits how to build, and no binding. */
export function environmentOf(manifest: Manifest, environment: string): Manifest {
  const own = manifest.env?.[environment];
  if (!own) throw new Error(`${MANIFEST} has no [env.${environment}]: make it with "vxp env"`);
  const { name, main, compatibility_date, compatibility_flags, alias } = manifest;
  const inherited = { main, compatibility_date, compatibility_flags, alias };
  return { ...inherited, name: `${name}-${environment}`, ...own };
}

/** The environments, other than production's own, that are built exactly as production is. */
export function copiesOfProduction({ env = {}, main }: Manifest): string[] {
  return Object.entries(env)
    .filter(([name, own]) => !/^prod/i.test(name) && (own.main ?? main) === main && !own.define)
    .map(([name]) => name);
}
