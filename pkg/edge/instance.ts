import { __wbg_reset_state as reset } from "../wasm/edge.js";

/**
 * For after a panic. It waits until no wasm is on the stack, and no longer: wasm-bindgen's own
 * `schedule_reinit` waits for the next call, whose arguments then point into the old memory.
 */
export function replaceInstance(): void {
  queueMicrotask(reset);
}
