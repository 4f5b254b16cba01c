// Finds the wasm in Node, whose `fetch` cannot read files.

import { readFile } from "node:fs/promises";
import { open as download } from "./default.ts";

export async function packagedWasm(): Promise<URL> {
  return new URL("../web.wasm", import.meta.url);
}

export function open(url: URL | string): Promise<Response | Uint8Array> {
  const address = new URL(url);
  return address.protocol === "file:" ? readFile(address) : download(address);
}
