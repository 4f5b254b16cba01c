// The hosted pages' scripts, styles and wasm, which travel inside the edge's bundle.

export interface Asset {
  type: string;
  etag: string;
  base64: string;
}

/** The assets by file name. The build supplies this constant. */
declare const HOSTED_ASSETS: Record<string, Asset>;

/** Answers `{issuer}/assets/{name}`, or nothing if there is no such asset. */
export function serveAsset(name: string, request: Request): Response | undefined {
  const asset = Object.hasOwn(HOSTED_ASSETS, name) ? HOSTED_ASSETS[name] : undefined;
  if (!asset || !["GET", "HEAD"].includes(request.method)) return undefined;
  return answer(asset, request);
}

function answer(asset: Asset, request: Request): Response {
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
  const body = request.method === "HEAD" ? null : Uint8Array.fromBase64(asset.base64);
  return new Response(body, { headers });
}
