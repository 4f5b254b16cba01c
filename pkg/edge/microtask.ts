/** The tasks that have not run to their end. One that throws, or is terminated, stays here. */
export const unfinishedTasks = new Set<Promise<void>>();

/**
 * Stands in for the global in the edge's bundle. The Rust build resumes every await through it, so
 * instance.ts can tell from `unfinishedTasks` that an invocation was terminated halfway.
 */
export function queueMicrotask(task: () => void): void {
  const queued: Promise<void> = Promise.resolve().then(() => {
    task();
    unfinishedTasks.delete(queued);
  });
  unfinishedTasks.add(queued);
}
