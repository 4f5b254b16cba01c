// Development servers move a dependency's JavaScript away from its other files (Vite's
// pre-bundling), so here the bytes travel inside a script.

export { open } from "./default.ts";

export async function packagedWasm(): Promise<Uint8Array<ArrayBuffer>> {
  const embedded: { default: unknown } = await import("../../wasm/web_bg.wasm");
  return embedded.default as Uint8Array<ArrayBuffer>;
}
