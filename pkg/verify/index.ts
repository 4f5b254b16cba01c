export { loadWasm, WasmLoadError, type WasmSource } from "../shared/wasm.ts";
