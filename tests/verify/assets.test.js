// The hosted pages' assets, served by workerd from inside its bundle.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { hostedAssets } from "../../scripts/lib/bundle.ts";
import { DIST, startWorker } from "./runtimes.js";

const worker = await startWorker(
  `import { serveAsset } from "../../pkg/shared/assets.ts";
  export default {
    fetch: (request) =>
      serveAsset(new URL(request.url).pathname.slice(1), request) ?? new Response(null, { status: 404 }),
  };`,
  { HOSTED_ASSETS: JSON.stringify(await hostedAssets()) },
);
after(() => worker.dispose());
const origin = await worker.ready;
const get = (name, init) => fetch(new URL(name, origin), init);

test("each asset has its media type, and revalidates by ETag", async () => {
  for (const [name, type] of [
    ["consent.js", "text/javascript; charset=utf-8"],
    ["page.js", "text/javascript; charset=utf-8"],
    ["page.css", "text/css; charset=utf-8"],
    ["web.wasm", "application/wasm"],
  ]) {
    const { headers } = await get(name, { method: "HEAD" });
    assert.equal(headers.get("content-type"), type);
    assert.equal(headers.get("x-content-type-options"), "nosniff");
    const again = await get(name, { headers: { "if-none-match": headers.get("etag") } });
    assert.equal(again.status, 304);
  }
});

test("the wasm arrives whole, every time", async () => {
  for (const response of [await get("web.wasm"), await get("web.wasm")]) {
    const served = Buffer.from(await response.arrayBuffer());
    assert.ok(served.equals(readFileSync(join(DIST, "web.wasm"))));
  }
});

test("nothing else is served", async () => {
  for (const name of ["page.ts", "constructor", "__proto__", ""]) {
    assert.equal((await get(name)).status, 404);
  }
  assert.equal((await get("page.css", { method: "POST" })).status, 404);
});
