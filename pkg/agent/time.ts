// Times are Unix seconds.

import type { Retry } from "./kinds.ts";

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const exactNow = () => Date.now() / 1000;
export const now = () => Math.floor(exactNow());

/** The try after this one: in a minute, and then twice as late each time, up to an hour. */
export const nextTry = ({ tries }: Pick<Retry, "tries">): Retry => ({
  at: exactNow() + Math.min(HOUR, MINUTE * 2 ** tries),
  tries: tries + 1,
});

export function sleepUntil(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const wake = () => resolve(signal?.removeEventListener("abort", abort));
    const timer = setTimeout(wake, Math.max(0, Math.ceil(seconds * 1000 - Date.now())));
    signal?.addEventListener("abort", abort, { once: true });
  });
}
