// Scripts, styles and wasm that travel inside a server's bundle.

interface Asset {
  type: string;
  etag: string;
  base64: string;
}

/** By file name. */
export type Assets = Record<string, Asset>;

/** Answers with the asset, or nothing if there is none of that name. */
export function serveAsset(assets: Assets, name: string, request: Request): Response | undefined {
  const asset = Object.hasOwn(assets, name) ? assets[name] : undefined;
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
  if (request.method === "HEAD") return new Response(null, { headers });
  // Node 20 has no `Uint8Array.fromBase64`.
  return new Response(
    Uint8Array.from(atob(asset.base64), (c) => c.charCodeAt(0)),
    { headers },
  );
}
