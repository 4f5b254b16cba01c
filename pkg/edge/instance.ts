// The one wasm instance of an isolate, and its replacement once it is damaged.

import { __wbg_reset_state as reset, initSync, stackPosition } from "../wasm/edge.js";
import { queueMicrotask, unfinishedTasks } from "./microtask.ts";

/** Where the wasm stack stands while no wasm runs. */
let stackAtRest: number | undefined;

export function startInstance(module: WebAssembly.Module): void {
  initSync({ module });
  stackAtRest ??= stackPosition();
}

function replaceNow(): void {
  reset();
  unfinishedTasks.clear();
}

/**
 * Replaces the wasm instance after a panic. It waits until no wasm is on the stack, and no longer:
 * wasm-bindgen's own `schedule_reinit` waits for the next call, whose arguments then point into the old
 * memory.
 */
export function replaceInstance(): void {
  queueMicrotask(replaceNow);
}

/**
 * Makes a call into the wasm, in a new instance if an earlier invocation was terminated, as at the
 * CPU limit. That runs no handler, but it leaves a task unfinished or the stack out of place.
 */
export async function inSoundInstance<T>(call: () => Promise<T>): Promise<T> {
  if (unfinishedTasks.size > 0) {
    const earlier = [...unfinishedTasks];
    // Microtasks run in order, so after this one every earlier task has had its turn.
    await Promise.resolve();
    if (earlier.some((task) => unfinishedTasks.has(task))) replaceNow();
  }
  if (stackPosition() !== stackAtRest) replaceNow();
  return call();
}
