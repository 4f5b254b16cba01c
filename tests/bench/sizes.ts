import { globSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** Each file by itself, as it is served. A kilobyte is 1024 bytes. */
function gzipKilobytes(pattern: string): number {
  const sizes = globSync(`pkg/dist/${pattern}`).map((file) => gzipSync(readFileSync(file)).length);
  return sizes.reduce((sum, size) => sum + size, 0) / 1024;
}

export function sizes(): { browser: number; edge: number } {
  return {
    browser: gzipKilobytes("{consent.js,verify.js,chunk-*.js,web.wasm}"),
    edge: gzipKilobytes("edge.{js,wasm}"),
  };
}
