// The hosted pages' scripts, styles and wasm, which travel inside the edge's bundle.

export interface Asset {
  type: string;
  etag: string;
  /** Base64 of the plain bytes would compress badly in the bundle. */
  gzipBase64: string;
}

/** By file name. The build fills it in. */
declare const HOSTED_ASSETS: Record<string, Asset>;

const decoded = new Map<Asset, Uint8Array<ArrayBuffer>>();

function bodyOf(asset: Asset): ReadableStream {
  const bytes = decoded.get(asset) ?? Uint8Array.fromBase64(asset.gzipBase64);
  decoded.set(asset, bytes);
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
}

/** Answers `{issuer}/assets/{name}`, or nothing if there is no such asset. */
export function serveAsset(name: string, request: Request): Response | undefined {
  const asset = Object.hasOwn(HOSTED_ASSETS, name) ? HOSTED_ASSETS[name] : undefined;
  if (!asset || !["GET", "HEAD"].includes(request.method)) return undefined;
  const headers = {
    "access-control-allow-origin": "*",
    // Names stay the same across releases, and a script works only with its own wasm.
    "cache-control": "no-cache",
    "content-type": asset.type,
    etag: asset.etag,
    "x-content-type-options": "nosniff",
  };
  // A proxy that compresses weakens the tag to W/"…", which still matches (RFC 9110 §13.1.2).
  if (request.headers.get("if-none-match")?.includes(asset.etag)) {
    return new Response(null, { status: 304, headers });
  }
  return new Response(request.method === "HEAD" ? null : bodyOf(asset), { headers });
}
