/** Stands in for the global in the edge's bundle. Every await of the Rust build calls it, and workerd's is slow. */
export function queueMicrotask(task: () => void): void {
  void Promise.resolve().then(task);
}
