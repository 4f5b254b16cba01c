// The Worker serves the page's files, and passes all else to the one Durable Object.

import { type Assets, serveAsset } from "../shared/assets.ts";
import { boundedChunks } from "../shared/body.ts";
import { refusal } from "../company/refusal.ts";
import type { Env } from "./object.ts";
import { AUTHORIZE_PATH, OWNER } from "./views.ts";

declare const PERSONAL_ASSETS: Assets;

const MAX_BODY_BYTES = 64 * 1024;
const PAGES = ["/", AUTHORIZE_PATH];
/** The page fetches each company's keys, to verify signatures for itself. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src data:",
  "connect-src 'self' https: http://127.0.0.1:* http://localhost:*",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

async function fetch(request: Request, env: Env): Promise<Response> {
  const { pathname } = new URL(request.url);
  const name = PAGES.includes(pathname) ? "index.html" : pathname.slice(1);
  const file = serveAsset(PERSONAL_ASSETS, name, request);
  if (file) {
    file.headers.set("content-security-policy", POLICY);
    file.headers.set("referrer-policy", "no-referrer");
    return file;
  }
  const chunks = await boundedChunks(request, MAX_BODY_BYTES);
  if (!chunks) return refusal(413, "message_too_large", "the limit is 64 KB");
  const body = request.body && new Blob(chunks);
  return env.AGENT.getByName(OWNER).fetch(new Request(request, { method: request.method, body }));
}

export default { fetch };
