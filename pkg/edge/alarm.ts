// Keeps an object's alarm alive when the wasm cannot, after a panic or a termination. Cloudflare
// retries a handler that fails six times, and then never again.

const RETRY_MILLIS = 30_000;
/**
 * How long to wait for the wasm. After a panic its promise never settles, and would hold up the next
 * alarm.
 */
const MAX_WAKE_MILLIS = 5000;

async function withDeadline(work: Promise<void>): Promise<void> {
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new Error("the handler did not finish")), MAX_WAKE_MILLIS);
  try {
    await Promise.race([work, overdue]);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `wake`, which sets the next alarm. If it fails in any way, the alarm rings again later. */
export async function wakeOrRetry(
  storage: DurableObjectStorage,
  isRetry: boolean,
  wake: () => Promise<void>,
): Promise<void> {
  const retryLater = () => storage.setAlarm(Date.now() + RETRY_MILLIS);
  if (isRetry) {
    // The previous handler was terminated, which cannot be caught. Set the retry first, in case this
    // one is too.
    await retryLater();
    await storage.sync();
  }
  try {
    await withDeadline(wake());
  } catch (error) {
    const cause = error instanceof Error ? error.message : "the runtime threw";
    const line = { level: "error", event: "alarm_failed", request_id: null, cause };
    console.error(JSON.stringify(line));
    await retryLater();
  }
}
