/** `fetch` says only "fetch failed", and keeps the reason in its cause. */
export function networkCause(error: Error): string {
  const cause = (error.cause ?? error) as NodeJS.ErrnoException;
  return cause.message || String(cause.code);
}
