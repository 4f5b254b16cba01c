// Finds the wasm in Node, whose `fetch` cannot read files. The package's own travels inside a script,
// because a server's bundler moves the script away from its other files.

import { readFile } from "node:fs/promises";
import { open as download } from "./default.ts";

export { packagedWasm } from "./development.ts";

export function open(url: URL | string): Promise<Response | Uint8Array> {
  const address = new URL(url);
  return address.protocol === "file:" ? readFile(address) : download(address);
}
