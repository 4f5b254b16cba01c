// The one instance of the browser build. Await `loadWasm()`, then call what ../wasm/web.js exports.

import { open, packagedWasm } from "#locate-wasm";
import instantiate from "../wasm/web.js";

/** The package's `web.wasm`: its bytes, a compiled module, or its URL. */
export type WasmSource =
  ArrayBuffer | ArrayBufferView<ArrayBuffer> | WebAssembly.Module | URL | string;

/** The WebAssembly could not be started. The next call tries again. */
export class WasmLoadError extends Error {
  override readonly name = "WasmLoadError";
  readonly code: "wasm_blocked" | "wasm_unavailable";

  constructor(cause: unknown) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    // Chromium and Safari name the keyword in their refusal, and Firefox says "blocked by CSP".
    const blocked = /unsafe-eval|\bCSP\b/.test(reason);
    super(
      blocked
        ? "This page's Content-Security-Policy blocks WebAssembly: add 'wasm-unsafe-eval' to script-src"
        : `Could not load web.wasm; loadWasm() takes its bytes or its URL: ${reason}`,
      { cause },
    );
    this.code = blocked ? "wasm_blocked" : "wasm_unavailable";
  }
}

let loading: Promise<void> | undefined;

async function load(source: WasmSource | undefined): Promise<void> {
  try {
    const found = source ?? (await packagedWasm());
    const isAddress = typeof found === "string" || found instanceof URL;
    await instantiate({ module_or_path: isAddress ? await open(found) : found });
  } catch (cause) {
    throw new WasmLoadError(cause);
  }
}

/**
 * Starts the WebAssembly, once. Everything that needs it calls this by itself, so call it only to
 * load early or from a `source` of your own.
 *
 * @throws {WasmLoadError}
 */
export function loadWasm(source?: WasmSource): Promise<void> {
  if (loading && source === undefined) return loading;
  // An element may have begun to load from the default place before the caller could name another.
  const attempt = loading ? loading.catch(() => load(source)) : load(source);
  loading = attempt;
  attempt.catch(() => {
    if (loading === attempt) loading = undefined;
  });
  return attempt;
}
