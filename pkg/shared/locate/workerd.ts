// Workers compile no WebAssembly at run time: it is a module of the deployment.

import compiled from "../web.wasm";

export { open } from "./default.ts";

export async function packagedWasm(): Promise<WebAssembly.Module> {
  return compiled;
}
