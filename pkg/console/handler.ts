// The console's server: one page, its files, and the calls that the page makes.

import type { CompanyApiError, CompanyClient } from "../company/client.ts";
import { refusal } from "../company/refusal.ts";
import { serveAsset, type Assets } from "../shared/assets.ts";
import { boundedText } from "../shared/body.ts";
import { parseExactly, stringifyExactly } from "../shared/json.ts";
import { isFromAnotherSite } from "../shared/same-site.ts";
import { makeCall } from "./calls.ts";
import { mayCall, roleFor, ROLES, type CallName, type Staff } from "./roles.ts";

/** The build supplies this constant. */
declare const CONSOLE_ASSETS: Assets;

/** A batch may be 2 MB. */
const MAX_POST_BYTES = 2 * 1024 * 1024 + 1024;
/** The audit trail takes 200 characters, with the role. */
const MAX_NAME_CHARS = 180;
const ROUTE = /\/_vxp\/(?<kind>assets|calls)\/(?<name>[\w.-]+)$/;

type MaybeStaff = Staff | null | undefined;

export interface ConsoleOptions {
  client: CompanyClient;
  /** Who is signed in, or nothing. No other source can name a member of staff or give a role. */
  getStaff: (request: Request) => MaybeStaff | Promise<MaybeStaff>;
  /** Where someone who is signed out can sign in. The page adds `return_to`, the view that they wanted. */
  signInUrl?: string;
  /** Where the page's "Sign out" button posts. */
  signOutUrl?: string;
  /** Called with a failure that the browser sees only as a 500 or 502. By default `console.error`. */
  onError?: (error: unknown) => void;
}

/** What the page learns when it starts. */
export interface Session {
  staff: Staff | null;
  signInUrl?: string;
  signOutUrl?: string;
}

function checked(staff: MaybeStaff): Staff | null {
  if (!staff) return null;
  if (typeof staff.name !== "string" || !staff.name.trim() || !ROLES.includes(staff.role)) {
    throw new TypeError(
      `getStaff must give null, or a name and one of the roles ${ROLES.join(", ")}`,
    );
  }
  return { name: staff.name.trim().slice(0, MAX_NAME_CHARS), role: staff.role };
}

/** By name, because the client may come from another bundle, which has its own copy of the class. */
const isRefusal = (error: unknown): error is CompanyApiError =>
  error instanceof Error && error.name === "CompanyApiError";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Console</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="_vxp/assets/style.css">
<script type="module" src="_vxp/assets/main.js"></script>
<noscript>The console needs JavaScript.</noscript>
<div id="console"></div>
</html>`;

/** The page's own URLs are relative, so its path must end in a slash. */
function page({ pathname, search }: URL): Response {
  if (pathname.endsWith("/")) {
    return new Response(PAGE, { headers: { "content-type": "text/html; charset=utf-8" } });
  }
  const location = `./${pathname.split("/").at(-1)}/${search}`;
  return new Response(null, { status: 307, headers: { location } });
}

async function readArguments(request: Request): Promise<unknown[] | Response> {
  // No form can send this type, and another site's script needs a preflight that is never granted.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "invalid_request", "the body must be application/json");
  }
  const text = await boundedText(request, MAX_POST_BYTES);
  if (text === undefined) return refusal(413, "payload_too_large", "the body may be 2 MB at most");
  const args = await Promise.resolve(text)
    .then(parseExactly)
    .catch(() => undefined);
  if (!Array.isArray(args)) return refusal(400, "invalid_request", "the body must be a JSON array");
  // JSON has only null for an argument that was left out.
  return args.map((it) => it ?? undefined);
}

/** Serves the console under whichever path you mount it. The API key never reaches the browser. */
export function createConsoleHandler(
  options: ConsoleOptions,
): (request: Request) => Promise<Response> {
  const { client, getStaff, signInUrl, signOutUrl, onError = console.error } = options;
  if (!client) throw new TypeError("client must be what createCompanyClient gives");
  if (typeof getStaff !== "function") throw new TypeError("getStaff must be a function");

  // The page reads the issuer's public keys itself, to verify receipts and proofs.
  const policy = `default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src data:; connect-src 'self' ${new URL(client.issuer).origin}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`;

  function failure(error: unknown): Response {
    // The edge's 401 is about the server's key, and must not look like the end of this sign-in.
    if (isRefusal(error) && error.status !== 401 && !error.code.startsWith("http_")) {
      return Response.json(error.body, { status: error.status });
    }
    onError(error);
    return isRefusal(error) && error.status === 401
      ? refusal(502, "invalid_api_key", "the edge refused the console's API key")
      : refusal(502, "edge_unreachable", "the cause is in the server's log");
  }

  async function call(request: Request, name: string): Promise<Response> {
    if (request.method !== "POST")
      return refusal(405, "method_not_allowed", "this route takes POST");
    if (isFromAnotherSite(request))
      return refusal(403, "access_denied", "the call came from another site");
    const args = await readArguments(request);
    if (args instanceof Response) return args;
    const staff = checked(await getStaff(request));
    if (name === "session")
      return Response.json({ staff, signInUrl, signOutUrl } satisfies Session);
    if (!staff) return refusal(401, "sign_in_required", "nobody is signed in");
    if (!roleFor(name)) return refusal(404, "not_found", "there is no such call");
    if (!mayCall(staff.role, name as CallName)) {
      return refusal(403, "role_required", `this needs the role ${roleFor(name)}`);
    }
    try {
      const answer = stringifyExactly(await makeCall(client, staff, name as CallName, args));
      return new Response(answer, { headers: { "content-type": "application/json" } });
    } catch (error) {
      return failure(error);
    }
  }

  async function answer(request: Request): Promise<Response> {
    const url = new URL(request.url);
    const { kind, name = "" } = ROUTE.exec(url.pathname)?.groups ?? {};
    if (kind === "calls") return call(request, name);
    if (!["GET", "HEAD"].includes(request.method))
      return refusal(405, "method_not_allowed", "this route takes GET");
    if (kind === undefined) return page(url);
    return (
      serveAsset(CONSOLE_ASSETS, name, request) ??
      refusal(404, "not_found", "there is no such file")
    );
  }

  return async (request) => {
    const response = await answer(request).catch((error: unknown) => {
      onError(error);
      return refusal(500, "server_error", "the cause is in the server's log");
    });
    if (!response.headers.has("cache-control")) response.headers.set("cache-control", "no-store");
    response.headers.set("content-security-policy", policy);
    response.headers.set("x-frame-options", "DENY");
    response.headers.set("x-content-type-options", "nosniff");
    response.headers.set("referrer-policy", "same-origin");
    return response;
  };
}
