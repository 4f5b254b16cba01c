// From what a person types for the company, and the keys that they saved, to the verifier's options.

import type { Company } from "vxp-relationship/verify";
import { InputError } from "./report.ts";
import { asObject, isObject, parsed } from "./values.ts";

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/i;

const withoutSlash = (url: string) => url.replace(/\/$/, "");

/** `claimed` only chooses between readings of what was typed: a site's address may be its issuer. */
function anchorOf(typed: string, claimed: unknown): { issuer: string } | { domain: string } {
  const scheme = typed.includes("://") ? "" : LOOPBACK.test(typed) ? "http://" : "https://";
  const url = URL.canParse(scheme + typed) ? new URL(scheme + typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || /\s/.test(typed)) {
    const message = `“${typed}” is not a web address. Name the company as in shop.example, or by its issuer URL.`;
    throw new InputError("company", message);
  }
  const path = withoutSlash(url.pathname.replace("/.well-known/vxp.json", ""));
  const issuer = url.origin + path;
  if (typeof claimed === "string" && withoutSlash(claimed) === issuer) return { issuer: claimed };
  return path ? { issuer } : { domain: url.host };
}

function savedKeys(text: string): { material: string } | { jwks: string } {
  const saved = asObject(parsed(text.trim()));
  if (isObject(saved.docs)) return { material: text };
  if (Array.isArray(saved.keys)) return { jwks: text };
  const message = "The saved keys are neither a key set (“keys”) nor saved material (“docs”).";
  throw new InputError("keys", message);
}

/** @throws {InputError} */
export function companyOf(typed: string, keys: string | undefined, claimed: unknown): Company {
  const saved = keys === undefined ? undefined : savedKeys(keys);
  const name = typed.trim().replace(/^["'“‘<`]|["'”’>`],?$/g, "");
  if (name) return { ...anchorOf(name, claimed), ...saved };
  if (saved && "material" in saved && asObject(parsed(saved.material.trim())).anchor) return saved;
  const claim = typeof claimed === "string" ? ` It says ${claimed}, but so could a forgery.` : "";
  throw new InputError("company", `Name the company that you expect this from.${claim}`);
}
